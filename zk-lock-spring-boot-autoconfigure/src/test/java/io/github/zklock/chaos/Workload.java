package io.github.zklock.chaos;

/** The ways in which a worker takes locks, each on threads of its own. */
enum Workload {
    /** A few hot keys, through the annotation and the template. */
    EXCLUSIVE(3),
    /** Keys that are mostly free, which go through the group commit. */
    COLD_KEYS(3),
    /** Read, add one and write, under the lock and with its token. */
    FENCED_UPDATE(2),
    READ(2),
    WRITE(1),
    /** Now and then an exclusive hold of the same key. */
    PERMITS(3),
    SEVERAL_KEYS(2),
    /** {@code acquireAsync} and methods that return a future; some waits are cancelled. */
    ASYNC(2),
    /** Waits on the hot keys that are interrupted at a random moment. */
    INTERRUPTED(1),
    HOLD_AT_LEAST(1),
    /** On a release that has no reservations, plain locks on their keys. */
    RESERVATION(2),
    BEHIND_RESERVATIONS(1),
    /** Holds that outlast a session, so that a fault finds a holder at work. */
    LONG_HOLD(2),
    LEADER(1);

    final int threads;

    Workload(int threads) {
        this.threads = threads;
    }
}
