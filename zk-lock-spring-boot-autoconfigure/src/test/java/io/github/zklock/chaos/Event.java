package io.github.zklock.chaos;

import io.github.zklock.LockKind;

/** One fact of a history. */
public sealed interface Event {

    /**
     * A key was held. Both ends err on the short side, so an overlap of two holds is a real one.
     *
     * @param from a time after the grant
     * @param until a time before the holder last saw that it held; less than {@code from} if it never did
     */
    record Hold(String holder, String key, LockKind kind, long token, long from, long until) implements Event {}

    /**
     * An acquire or a release.
     *
     * @param limit the nanoseconds that it was allowed
     * @param end when it ended; for an {@link Outcome#OPEN} one, when its process was last seen alive
     */
    record Call(Workload workload, Outcome outcome, long limit, long start, long end) implements Event {}

    /** A fenced write of {@code total} to a row: one more than the writer had read. */
    record Write(int row, long total, Outcome outcome) implements Event {}

    /** The process did not run: it was stopped, collected garbage, or got no processor. */
    record Pause(long start, long end) implements Event {}

    /** How a call or a write ended. */
    enum Outcome {
        OPEN,
        GRANTED,
        BUSY,
        UNAVAILABLE,
        ABANDONED,
        RELEASED,
        LOST,
        WRITTEN,
        FENCED_OFF
    }
}
