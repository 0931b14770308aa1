package io.github.zklock.aop.result;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.support.ResourceHolderSupport;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** The keys that must stay taken until the reactive transactions around a call have ended. Loaded only with spring-tx. */
final class ReactiveKeys implements TransactionSynchronization {

    /** Spring tells nobody when a transaction ends that another manager's has suspended. */
    private static final Duration POLL = Duration.ofMillis(5);

    /** Shared with the transactions that this one runs in, and those that run in it. */
    final KeyScope scope;

    private final List<ResourceHolderSupport> connections;
    private final Set<SharedHold> kept = new LinkedHashSet<>();
    private boolean ended;

    private ReactiveKeys(KeyScope scope, List<ResourceHolderSupport> connections) {
        this.scope = scope;
        this.connections = connections;
    }

    /** Null where the subscriber has no transaction. */
    static @Nullable ReactiveKeys of(ContextView subscriber) {
        TransactionContext context = subscriber.getOrDefault(TransactionContext.class, null);
        if (context == null) {
            return null;
        }
        synchronized (context) {
            Set<TransactionSynchronization> synchronizations = context.getSynchronizations();
            if (synchronizations == null || !context.isActualTransactionActive()) {
                return null;
            }
            Map<Object, Object> resources = context.getResources();
            ReactiveKeys last = (ReactiveKeys) resources.get(ReactiveKeys.class);
            if (last != null && synchronizations.contains(last)) {
                return last;
            }
            List<ResourceHolderSupport> connections = resources.values().stream()
                    .filter(ResourceHolderSupport.class::isInstance)
                    .map(ResourceHolderSupport.class::cast)
                    .filter(ResourceHolderSupport::isSynchronizedWithTransaction)
                    .toList();
            ReactiveKeys keys = new ReactiveKeys(last != null ? last.scope : new KeyScope(null), connections);
            resources.put(ReactiveKeys.class, keys);
            synchronizations.add(keys);
            return keys;
        }
    }

    synchronized void keep(CallHold lock) {
        if (!ended) {
            for (SharedHold hold : lock.byKey.values()) {
                if (!kept.contains(hold) && hold.retain()) {
                    kept.add(hold);
                }
            }
            scope.addAll(lock.byKey);
        }
    }

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
        return Mono.fromRunnable(this::requireHeld);
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
        if (connections.size() < 2) {
            return release();
        }
        return Mono.fromRunnable(() -> Flux.interval(POLL)
                .any(tick -> connections.stream().noneMatch(ResourceHolderSupport::isSynchronizedWithTransaction))
                .then(release())
                .subscribe());
    }

    private synchronized void requireHeld() {
        kept.forEach(hold -> hold.requireHeld("The transaction is rolled back."));
    }

    /** A loss that is found only now is logged and counted by the template; the transaction is over. */
    private Mono<Void> release() {
        return Mono.fromFuture(
                        () -> CompletableFuture.allOf(
                                end().stream().map(SharedHold::release).toArray(CompletableFuture<?>[]::new)),
                        true)
                .onErrorComplete();
    }

    private synchronized List<SharedHold> end() {
        ended = true;
        return List.copyOf(kept);
    }
}
