package io.github.zklock.engine.key;

import io.github.zklock.engine.wire.Wire;

/** Foresees whether a release will be followed at once by another write, which can then ride in the same transaction. */
final class Riders {

    private static final int TIMES_TO_BE_SURE = 3;

    private boolean lastWasRelease;
    private long releasedAt;
    private int timesPrompt;

    /** Hears of each write. {@code isRelease} is for one that does not hold its caller up. */
    boolean areExpectedAfter(boolean isRelease, long now) {
        if (lastWasRelease) {
            boolean prompt = now - releasedAt <= Wire.LONGEST_LINGER;
            timesPrompt = prompt ? Math.min(TIMES_TO_BE_SURE, timesPrompt + (isRelease ? 0 : 1)) : 0;
        }
        lastWasRelease = isRelease;
        releasedAt = now;
        return isRelease && timesPrompt == TIMES_TO_BE_SURE;
    }
}
