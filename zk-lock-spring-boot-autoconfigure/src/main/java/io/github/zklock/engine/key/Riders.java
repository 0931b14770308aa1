package io.github.zklock.engine.key;

import io.github.zklock.engine.runtime.Pulse;
import io.github.zklock.engine.session.GroupCommit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Holds back releases that nobody is known to wait for, so that they ride with the next write. It does so only while
 * such writes have been following at once; otherwise a release would just be late for whoever comes next.
 */
final class Riders {

    private static final long PROMPT = TimeUnit.MICROSECONDS.toNanos(200);
    private static final int TIMES_TO_BE_SURE = 3;

    private final GroupCommit commit;
    private final Pulse pulse;
    private List<KeyWrite> waiting = new ArrayList<>();
    private boolean lastWasRelease;
    private long releasedAt;
    private int timesPrompt;

    Riders(GroupCommit commit, Pulse pulse) {
        this.commit = commit;
        this.pulse = pulse;
    }

    void submit(KeyWrite write, boolean mayWait, long now) {
        if (lastWasRelease) {
            timesPrompt = now - releasedAt > PROMPT ? 0 : Math.min(TIMES_TO_BE_SURE, timesPrompt + (mayWait ? 0 : 1));
        }
        lastWasRelease = mayWait;
        releasedAt = now;
        waiting.add(write);
        if (mayWait && timesPrompt == TIMES_TO_BE_SURE) {
            pulse.request();
        } else {
            sendAll();
        }
    }

    void forgetAll() {
        waiting = new ArrayList<>();
    }

    /** Also called on the pulse. */
    void sendAll() {
        waiting.forEach(commit::submit);
        waiting.clear();
    }
}
