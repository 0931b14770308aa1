package io.github.zklock.aop;

import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One call of a method that returns a {@link CompletionStage}: waits with no thread, and holds until the stage ends. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends up in the result.
final class LockedStage {

    private final DeferredCall call;
    private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();

    private LockedStage(DeferredCall call) {
        this.call = call;
    }

    static @Nullable Object start(DeferredCall call) throws Throwable {
        LockRequest request;
        try {
            request = call.request();
        } catch (IllegalArgumentException badKey) {
            return CompletableFuture.failedFuture(badKey);
        }
        return request != null ? new LockedStage(call).acquire(request) : call.proceed();
    }

    private CompletableFuture<@Nullable Object> acquire(LockRequest request) {
        PendingLock pending = new PendingLock(call, request);
        result.whenComplete((value, failure) -> pending.stopWaiting());
        pending.whenDecided(
                this::runHolding,
                failure -> run(() -> call.refused(failure)).whenComplete(this::finish),
                contextFailure -> {
                    pending.leave();
                    finish(null, contextFailure);
                });
        return result;
    }

    private void runHolding(HeldLock lock) {
        run(() -> call.proceed(lock))
                .whenComplete((value, failure) ->
                        DeferredCall.release(lock, failure).whenComplete((nothing, outcome) -> finish(value, outcome)));
    }

    /** Starts the work unless the caller has left, and passes a later cancellation on to it. */
    private CompletionStage<?> run(DeferredCall.Body body) {
        try {
            if (!result.isDone() && body.call() instanceof CompletionStage<?> work) {
                result.whenComplete((value, failure) -> {
                    if (result.isCancelled()) {
                        work.toCompletableFuture().cancel(true);
                    }
                });
                return work;
            }
            return CompletableFuture.completedFuture(null);
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    private void finish(@Nullable Object value, @Nullable Throwable failure) {
        if (failure == null) {
            result.complete(value);
        } else {
            result.completeExceptionally(DeferredCall.unwrap(failure));
        }
    }
}
