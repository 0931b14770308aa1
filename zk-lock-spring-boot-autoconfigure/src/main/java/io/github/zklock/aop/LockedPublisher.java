package io.github.zklock.aop;

import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.LockRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.SignalType;

/**
 * One subscription to a locked {@link Mono} or {@link Flux}: takes the lock, calls the method, and releases before the
 * subscriber hears of the end. The only class that needs Reactor.
 *
 * <p>{@code usingWhen} does not fit: it drops a lock that arrives during a cancellation, and wraps a release's failure.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends up in the subscriber, unless that has left.
final class LockedPublisher {

    private interface Body {
        @Nullable
        Object call() throws Throwable;
    }

    private final DeferredCall call;
    private final Executor asCaller;
    private final CompletableFuture<HeldLock> acquiring;
    /** Ends when the method has returned and its publisher has been subscribed to. */
    private final CompletableFuture<Void> started = new CompletableFuture<>();

    private LockedPublisher(DeferredCall call, LockRequest request) {
        this.call = call;
        this.asCaller = call.callerContext().capture();
        this.acquiring = call.template().acquireAsync(request);
    }

    // These return Object, so that their callers link where Reactor is missing.

    static Object mono(DeferredCall call) {
        return perSubscription(call).singleOrEmpty();
    }

    static Object flux(DeferredCall call) {
        return perSubscription(call);
    }

    private static Flux<Object> perSubscription(DeferredCall call) {
        return Flux.defer(() -> {
            LockRequest request = call.request();
            return request != null ? new LockedPublisher(call, request).run() : publisherOf(call::proceed);
        });
    }

    private Flux<Object> run() {
        return Mono.<Flux<Object>>create(this::emitOnceDecided)
                .flatMapMany(work -> work)
                .doFinally(this::leave);
    }

    private void emitOnceDecided(MonoSink<Flux<Object>> sink) {
        acquiring.whenComplete((lock, failure) -> {
            try {
                asCaller.execute(() -> sink.success(
                        failure == null ? holding(lock) : Flux.defer(() -> publisherOf(() -> call.refused(failure)))));
            } catch (RuntimeException contextFailure) {
                sink.error(contextFailure);
            } finally {
                started.complete(null);
            }
        });
    }

    private Flux<Object> holding(HeldLock lock) {
        return Flux.defer(() -> publisherOf(() -> call.proceed(lock)))
                .contextWrite(context -> context.put(HeldLock.class, lock))
                .takeUntilOther(loss(lock))
                .onErrorResume(failure -> release(lock, failure))
                .concatWith(release(lock, null));
    }

    private static Mono<Object> loss(HeldLock lock) {
        return Mono.create(sink -> lock.onLost(() ->
                sink.error(new LockLostException(lock.key(), "The lock was lost, so its publisher was cancelled."))));
    }

    private static Mono<Object> release(HeldLock lock, @Nullable Throwable failure) {
        return Mono.<Object>fromFuture(() -> DeferredCall.release(lock, failure), true);
    }

    /** A cancellation cannot stop code that is running, so the release waits for the synchronous part. */
    private void leave(SignalType signal) {
        if (signal != SignalType.ON_COMPLETE && !acquiring.cancel(false)) {
            started.thenCompose(nothing -> acquiring).thenAccept(HeldLock::closeAsync);
        }
    }

    private static Flux<Object> publisherOf(Body body) {
        try {
            return body.call() instanceof Publisher<?> publisher ? Flux.from(publisher) : Flux.empty();
        } catch (Throwable failure) {
            return Flux.error(failure);
        }
    }
}
