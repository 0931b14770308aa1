package io.github.zklock.aop;

import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.runtime.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A wait with no thread, whose outcome is handled in the caller's context but never inside the caller's own call. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to a consumer, unless the caller has left.
final class PendingLock {

    /** For a lock that came before we could ask to be told. Its threads end by themselves. */
    private static final Executor OVERTAKEN = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), Threads.named("zk-lock-call"));

    private final Thread caller = Thread.currentThread();
    private final Executor asCaller;
    private final CompletableFuture<HeldLock> acquiring;
    private final CompletableFuture<Void> handled = new CompletableFuture<>();
    private volatile CompletableFuture<Void> busy = handled;
    /** Only the caller's thread reads it. */
    private boolean callerIsHere = true;

    PendingLock(DeferredCall call, LockRequest request) {
        this.asCaller = call.callerContext().capture();
        this.acquiring = call.template().acquireAsync(request);
    }

    /** {@code broken} hears of a failure to set the caller's context up. */
    void whenDecided(Consumer<HeldLock> granted, Consumer<Throwable> refused, Consumer<Throwable> broken) {
        acquiring.whenComplete((lock, failure) -> {
            if (acquiring.isCancelled()) {
                return;
            }
            Runnable next = failure == null ? () -> granted.accept(lock) : () -> refused.accept(failure);
            // Otherwise a race would decide whether the body joins its caller's transaction.
            if (caller.equals(Thread.currentThread()) && callerIsHere) {
                OVERTAKEN.execute(() -> handle(next, broken));
            } else {
                handle(next, broken);
            }
        });
        callerIsHere = false;
    }

    /** Leaves the queue, if the lock has not come yet. */
    void stopWaiting() {
        acquiring.cancel(false);
    }

    /** Puts the release of a later {@link #leave()} off until some work that cannot be cancelled has ended. */
    void keepUntil(CompletableFuture<Void> end) {
        busy = CompletableFuture.allOf(handled, end);
    }

    /** Leaves the queue, or releases. Running code cannot be stopped, so the release waits for it to return. */
    void leave() {
        stopWaiting();
        busy.thenCompose(nothing -> acquiring).thenAccept(HeldLock::closeAsync);
    }

    private void handle(Runnable next, Consumer<Throwable> broken) {
        try {
            asCaller.execute(next);
        } catch (RuntimeException | Error failure) {
            broken.accept(failure);
        } finally {
            handled.complete(null);
        }
    }
}
