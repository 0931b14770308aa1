package io.github.zklock.bench.load;

import java.util.concurrent.Callable;

/**
 * One application instance, with a connection of its own.
 *
 * @param connection closed when the instance ends
 * @param calls what its threads do, all at once
 * @param outerHold taken off the clock by each thread before its calls, and closed by that thread after them
 * @param beforeNewKeys run off the clock before a load of new keys, to reach the steady state of that load
 */
public record Client(AutoCloseable connection, Calls calls, Callable<AutoCloseable> outerHold, Runnable beforeNewKeys) {

    public static Client of(AutoCloseable connection, Calls calls) {
        return new Client(connection, calls, () -> () -> {}, () -> {});
    }

    public Client inside(Callable<AutoCloseable> outerHold) {
        return new Client(connection, calls, outerHold, beforeNewKeys);
    }

    public Client preparedBy(Runnable beforeNewKeys) {
        return new Client(connection, calls, outerHold, beforeNewKeys);
    }

    /** One call. */
    public interface Calls {
        /** Takes the lock for {@code key}, runs {@code body}, and releases the lock. */
        void call(long key, Runnable body) throws Exception;
    }
}
