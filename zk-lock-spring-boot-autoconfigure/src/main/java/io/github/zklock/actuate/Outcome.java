package io.github.zklock.actuate;

import io.github.zklock.LockDeadlockException;
import io.github.zklock.LockInterruptedException;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.LockUnavailableException;
import java.util.Locale;
import java.util.concurrent.CancellationException;

/** How a wait ended. */
enum Outcome {
    ACQUIRED,
    BUSY,
    UNAVAILABLE,
    DEADLOCK,
    INTERRUPTED,
    CANCELLED,
    ERROR;

    static Outcome of(Throwable failure) {
        if (failure instanceof LockTimeoutException) {
            return BUSY;
        }
        if (failure instanceof LockUnavailableException) {
            return UNAVAILABLE;
        }
        if (failure instanceof LockDeadlockException) {
            return DEADLOCK;
        }
        if (failure instanceof LockInterruptedException) {
            return INTERRUPTED;
        }
        return failure instanceof CancellationException ? CANCELLED : ERROR;
    }

    String tag() {
        return name().toLowerCase(Locale.ROOT);
    }
}
