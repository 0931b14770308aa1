package io.github.zklock;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes locks from code. A hold belongs to the thread that took it, which may re-enter it; only a hold from {@link
 * #acquireAsync} belongs to its call instead. Failures are {@link LockException}s, and a bad key is an {@link
 * IllegalArgumentException}.
 */
public interface DistributedLockTemplate {

    /** Waits for the request's keys, and throws {@link LockTimeoutException} when one stays busy. */
    HeldLock acquire(LockRequest request);

    /** Waits for {@code key} as long as {@code zk.lock.wait-for}. */
    default HeldLock acquire(String key) {
        return acquire(LockRequest.of(key));
    }

    /** Waits for {@code key} as long as {@code waitFor}. */
    default HeldLock acquire(String key, Duration waitFor) {
        return acquire(LockRequest.of(key).waitFor(waitFor));
    }

    /** Like {@link #acquire(LockRequest)}, but empty when a key stays busy. Every other failure is thrown. */
    default Optional<HeldLock> tryAcquire(LockRequest request) {
        try {
            return Optional.of(acquire(request));
        } catch (LockTimeoutException busy) {
            return Optional.empty();
        }
    }

    /** Like {@link #tryAcquire(LockRequest)}, for one exclusive key. */
    default Optional<HeldLock> tryAcquire(String key, Duration waitFor) {
        return tryAcquire(LockRequest.of(key).waitFor(waitFor));
    }

    /**
     * Waits with no thread. Cancelling the future leaves the queue. Any thread may close the hold, and no later call
     * re-enters it.
     */
    CompletableFuture<HeldLock> acquireAsync(LockRequest request);

    /** Like {@link #acquireAsync(LockRequest)}, for one exclusive key. */
    default CompletableFuture<HeldLock> acquireAsync(String key, Duration waitFor) {
        return acquireAsync(LockRequest.of(key).waitFor(waitFor));
    }

    /** Calls {@code body} under the lock, and returns its result. */
    default <T extends @Nullable Object, E extends Throwable> T execute(LockRequest request, LockedCall<T, E> body)
            throws E {
        try (HeldLock lock = acquire(request)) {
            return body.call(lock);
        }
    }

    /** Like {@link #execute(LockRequest, LockedCall)}, for one exclusive key. */
    default <T extends @Nullable Object, E extends Throwable> T execute(
            String key, Duration waitFor, LockedCall<T, E> body) throws E {
        return execute(LockRequest.of(key).waitFor(waitFor), body);
    }

    /** Runs {@code body} under the lock. */
    default <E extends Throwable> void run(LockRequest request, LockedTask<E> body) throws E {
        try (HeldLock lock = acquire(request)) {
            body.run(lock);
        }
    }

    /** Like {@link #run(LockRequest, LockedTask)}, for one exclusive key. */
    default <E extends Throwable> void run(String key, Duration waitFor, LockedTask<E> body) throws E {
        run(LockRequest.of(key).waitFor(waitFor), body);
    }

    /**
     * Locks a Reactor {@code Mono}. Each subscription waits with no thread, calls {@code body}, and releases before the
     * subscriber hears of the end. It re-enters what the reactive calls and the transaction around it hold. Failures,
     * a busy key too, arrive through the result.
     *
     * @param <M> {@code Mono<T>}, which this signature does not name so that the interface loads without Reactor
     * @param request what to lock
     * @param body makes the work, under the lock
     * @return a {@code Mono} with the work's outcome
     * @throws IllegalStateException when Reactor is not on the class path
     */
    default <M> M executeMono(LockRequest request, Function<HeldLock, M> body) {
        return LockedPublishers.of(this, request, body, false);
    }

    /**
     * Like {@link #executeMono}, for a {@code Flux}.
     *
     * @param <F> {@code Flux<T>}
     * @param request what to lock
     * @param body makes the work, under the lock
     * @return a {@code Flux} with the work's elements
     * @throws IllegalStateException when Reactor is not on the class path
     */
    default <F> F executeFlux(LockRequest request, Function<HeldLock, F> body) {
        return LockedPublishers.of(this, request, body, true);
    }

    /** The key as the JDK's {@link Lock}. {@code lock()} waits without a bound; there are no conditions. */
    Lock asLock(String key);

    /** The key as the JDK's {@link ReadWriteLock}. A writer may also read; a reader may not write. */
    ReadWriteLock asReadWriteLock(String key);
}
