package io.github.zklock.aop;

import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.format.Text;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One subscription to a locked {@link Mono} or {@link Flux}, from its grant on: calls the method, and releases before
 * the subscriber hears of the end.
 *
 * <p>{@code usingWhen} does not fit: it drops a lock that arrives during a cancellation, and wraps a release's failure.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends up in the subscriber, unless that has left.
final class LockedPublisher {

    private static final boolean HAS_TRANSACTIONS = ClassUtils.isPresent(
            "org.springframework.transaction.ReactiveTransactionManager", LockedPublisher.class.getClassLoader());

    /** The method that this thread is calling right now, as opposed to one that some advice has put off. */
    private static final ThreadLocal<@Nullable LockedMethod> CALLING = new ThreadLocal<>();

    private enum Phase {
        WORKING,
        /** The work was cancelled, or kept from committing, by a loss. */
        LOST,
        /** A loss no longer cancels: that would leave the commit's outcome unknown. */
        COMMITTING,
        /** A loss is no longer thrown: the caller must not retry. */
        COMMITTED,
        RELEASED
    }

    private final HeldLock lock;
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.WORKING);
    private final CompletableFuture<Void> transactionEnded = new CompletableFuture<>();

    private LockedPublisher(HeldLock lock) {
        this.lock = lock;
    }

    // These two return Object, so that their callers link where Reactor is missing.

    static Object of(DeferredCall call) {
        return shaped(call.method(), Flux.defer(() -> {
            LockRequest request = call.request();
            return request != null
                    ? acquiring(call, request)
                    : calling(call.method(), call::proceed).contextWrite(context -> context.delete(call.method()));
        }));
    }

    /** The last step before the method itself; see {@link InnermostAdvice}. */
    static @Nullable Object innermost(LockedMethod method, ProxyMethodInvocation call) throws Throwable {
        if (method.equals(CALLING.get())) {
            return call.proceed();
        }
        return shaped(
                method,
                Flux.deferContextual(context -> context.<LockedPublisher>getOrEmpty(method)
                        .map(subscription -> subscription.inTransaction(call))
                        .orElseGet(() -> publisherOf(call.invocableClone()::proceed))));
    }

    private static Object shaped(LockedMethod method, Flux<Object> flux) {
        return method.resultKind() == ResultKind.MONO ? flux.singleOrEmpty() : flux;
    }

    private static Flux<Object> acquiring(DeferredCall call, LockRequest request) {
        PendingLock pending = new PendingLock(call, request);
        return Mono.<Flux<Object>>create(sink -> pending.whenDecided(
                        lock -> sink.success(new LockedPublisher(lock).run(call, pending)),
                        failure -> sink.success(Flux.defer(() -> publisherOf(() -> call.refused(failure)))),
                        sink::error))
                .flatMapMany(work -> work)
                .doFinally(signal -> pending.leave());
    }

    private Flux<Object> run(DeferredCall call, PendingLock pending) {
        return Flux.defer(() -> calling(call.method(), () -> call.proceed(lock)))
                .contextWrite(context -> context.put(HeldLock.class, lock).put(call.method(), this))
                // An error from the other side would reach the subscriber without cancelling the work.
                .takeUntilOther(loss())
                .concatWith(Mono.defer(() -> phase.get() == Phase.LOST ? Mono.error(lost()) : Mono.empty()))
                .onErrorResume(this::release)
                .concatWith(release(null))
                .doOnCancel(() -> {
                    if (end() == Phase.COMMITTING) {
                        pending.keepUntil(transactionEnded);
                    }
                });
    }

    private Flux<Object> inTransaction(ProxyMethodInvocation call) {
        Flux<Object> body = Flux.defer(() -> publisherOf(() -> {
            try (HeldLock.Scope ignored = lock.makeCurrent()) {
                return call.invocableClone().proceed();
            }
        }));
        return HAS_TRANSACTIONS
                ? ReactiveCommit.around(
                                this::beforeCommit,
                                () -> phase.compareAndSet(Phase.COMMITTING, Phase.COMMITTED),
                                () -> transactionEnded.complete(null))
                        .thenMany(body)
                : body;
    }

    /** A transaction of the subscriber's commits after the release, and is none of this lock's business. */
    private void beforeCommit() {
        phase.compareAndSet(Phase.WORKING, lock.isHeld() ? Phase.COMMITTING : Phase.LOST);
        if (phase.get() == Phase.LOST) {
            throw lost();
        }
    }

    private Mono<Void> loss() {
        return Mono.create(sink -> lock.onLost(() -> {
            if (phase.compareAndSet(Phase.WORKING, Phase.LOST)) {
                sink.success();
            }
        }));
    }

    /** Returns the phase that the work had reached. */
    private Phase end() {
        return phase.getAndUpdate(now -> now == Phase.LOST ? now : Phase.RELEASED);
    }

    private LockLostException lost() {
        return new LockLostException(
                lock.key(), "Lock " + Text.quote(lock.key()) + " was lost, so its publisher was stopped.");
    }

    /** Unlike {@code Mono.fromFuture}, this also ends for a subscriber that has no demand left. */
    private Mono<Object> release(@Nullable Throwable failure) {
        return Mono.create(sink -> {
            boolean committed = end() == Phase.COMMITTED;
            DeferredCall.release(lock, failure).whenComplete((nothing, outcome) -> {
                if (outcome == null || (committed && failure == null)) {
                    sink.success();
                } else {
                    sink.error(DeferredCall.unwrap(outcome));
                }
            });
        });
    }

    private static Flux<Object> calling(LockedMethod method, DeferredCall.Body body) {
        LockedMethod outer = CALLING.get();
        CALLING.set(method);
        try {
            return publisherOf(body);
        } finally {
            CALLING.set(outer);
        }
    }

    private static Flux<Object> publisherOf(DeferredCall.Body body) {
        try {
            return body.call() instanceof Publisher<?> publisher ? Flux.from(publisher) : Flux.empty();
        } catch (Throwable failure) {
            return Flux.error(failure);
        }
    }
}
