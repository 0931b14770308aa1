package io.github.zklock.engine.runtime;

/** A monotonic clock. Only differences between its readings mean anything. */
public interface Clock {

    /** The time in nanoseconds. */
    long now();
}
