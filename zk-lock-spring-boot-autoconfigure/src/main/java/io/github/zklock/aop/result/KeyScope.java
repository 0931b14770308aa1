package io.github.zklock.aop.result;

import io.github.zklock.LockRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a reactive call, or of a reactive transaction. Calls inside it re-enter them, and those that run side by
 * side take turns.
 */
final class KeyScope {

    /** One for all scopes, so that calls with several keys line up in the same order for each. */
    private static final Object LINING_UP = new Object();

    private final @Nullable KeyScope outer;
    private final Map<String, SharedHold> holds = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<Void>> lastTurns = new ConcurrentHashMap<>();

    KeyScope(@Nullable KeyScope outer) {
        this.outer = outer;
    }

    /**
     * Puts a call behind the others that want its keys in these scopes.
     *
     * @param done completes when the call has ended or left
     * @return completes when the calls before it have
     */
    @SuppressWarnings("FutureReturnValueIgnored") // That stage only cleans up.
    static CompletableFuture<Void> lineUp(Map<String, KeyScope> scopes, CompletableFuture<Void> done) {
        List<CompletableFuture<Void>> earlier = new ArrayList<>();
        CompletableFuture<Void> over = new CompletableFuture<>();
        synchronized (LINING_UP) {
            scopes.forEach((key, scope) -> {
                CompletableFuture<Void> last = scope.lastTurns.put(key, over);
                if (last != null) {
                    earlier.add(last);
                }
            });
        }
        CompletableFuture<Void> turn = CompletableFuture.allOf(earlier.toArray(CompletableFuture<?>[]::new));
        Runnable end = () -> {
            scopes.forEach((key, scope) -> scope.lastTurns.remove(key, over));
            over.complete(null);
        };
        // Passed on by another thread, or a long line would end in one deep stack.
        done.thenRun(() -> {
            if (turn.isDone()) {
                end.run();
            } else {
                turn.thenRunAsync(end, CallThreads.POOL);
            }
        });
        return turn;
    }

    /** This scope or the nearest around it that has the key. */
    @Nullable
    KeyScope having(String key) {
        if (holds.containsKey(key)) {
            return this;
        }
        return outer != null ? outer.having(key) : null;
    }

    boolean hasAnyOf(LockRequest request) {
        return request.claims().stream().anyMatch(claim -> having(claim.key()) != null);
    }

    @Nullable
    SharedHold get(String key) {
        return holds.get(key);
    }

    void addAll(Map<String, SharedHold> more) {
        holds.putAll(more);
    }

    void clear() {
        holds.clear();
    }
}
