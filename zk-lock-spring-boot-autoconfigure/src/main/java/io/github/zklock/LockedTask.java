package io.github.zklock;

/**
 * Work with no result, done under a lock.
 *
 * @param <E> what the work throws; it reaches the caller unwrapped
 */
@FunctionalInterface
public interface LockedTask<E extends Throwable> {

    /** Does the work while {@code lock} is held. */
    void run(HeldLock lock) throws E;
}
