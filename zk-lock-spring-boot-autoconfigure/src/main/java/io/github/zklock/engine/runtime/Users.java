package io.github.zklock.engine.runtime;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** Counts the users of something that begins with one, and ends for good when the last has left. */
public final class Users {

    /** Not an {@code AtomicInteger}, which would be one more object for each of a call's counts. */
    private static final AtomicIntegerFieldUpdater<Users> COUNT =
            AtomicIntegerFieldUpdater.newUpdater(Users.class, "count");

    private volatile int count = 1;

    /** False when the last user has left. */
    public boolean enter() {
        return COUNT.getAndUpdate(this, users -> users == 0 ? 0 : users + 1) > 0;
    }

    /** True for the last user. */
    public boolean leave() {
        return COUNT.decrementAndGet(this) == 0;
    }

    /** Leaves only as the last user. */
    public boolean leaveIfAlone() {
        return COUNT.compareAndSet(this, 1, 0);
    }

    public int count() {
        return count;
    }
}
