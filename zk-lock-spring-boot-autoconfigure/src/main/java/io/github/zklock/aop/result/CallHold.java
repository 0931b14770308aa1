package io.github.zklock.aop.result;

import io.github.zklock.HeldLock;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.runtime.Futures;
import io.github.zklock.template.KeyRewrite;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** What one call that waited with no thread was granted or re-entered. */
final class CallHold implements HeldLock {

    final Map<String, SharedHold> byKey;
    private final List<SharedHold> parts;
    private final KeyRewrite rewrite;
    private final List<String> keys;
    private final CompletableFuture<Void> closed;
    private final AtomicBoolean closing = new AtomicBoolean();
    private final List<Runnable> lossActions = new ArrayList<>(0);
    private volatile boolean givenUp;
    private volatile boolean closedIntact;

    /**
     * Takes over one use of each different hold.
     *
     * @param byKey by the keys of {@code rewrite}'s request
     * @param closed is completed when this hold is closed
     */
    CallHold(Map<String, SharedHold> byKey, KeyRewrite rewrite, CompletableFuture<Void> closed) {
        this.rewrite = rewrite;
        this.byKey = byKey;
        this.parts = byKey.values().stream().distinct().toList();
        this.keys = rewrite.askedKeys();
        this.closed = closed;
    }

    @Override
    public List<String> keys() {
        return keys;
    }

    @Override
    public long fencingToken(String key) {
        SharedHold part = keys.contains(key) ? byKey.get(rewrite.stored(key)) : null;
        if (part == null) {
            throw new IllegalArgumentException("This hold does not have the key " + Text.quote(String.valueOf(key))
                    + ". Its first key is " + Text.quote(key()) + "; keys() gives them all.");
        }
        return part.lock.fencingToken(rewrite.stored(key));
    }

    @Override
    public boolean isHeld() {
        return isIntact() && !closing.get();
    }

    @Override
    public void onLost(Runnable action) {
        Objects.requireNonNull(action, "action");
        AtomicBoolean ran = new AtomicBoolean();
        Runnable once = () -> {
            if (!closedIntact && ran.compareAndSet(false, true)) {
                action.run();
            }
        };
        parts.forEach(part -> part.lock.onLost(once));
        synchronized (lossActions) {
            if (givenUp) {
                CallThreads.POOL.execute(once);
            } else {
                lossActions.add(once);
            }
        }
    }

    /** Tells work whose end cannot be seen that it has lost the lock. Completes when its actions have run. */
    CompletableFuture<Void> giveUp() {
        synchronized (lossActions) {
            givenUp = true;
            return CompletableFuture.allOf(lossActions.stream()
                    .map(action -> CompletableFuture.runAsync(action, CallThreads.POOL))
                    .toArray(CompletableFuture<?>[]::new));
        }
    }

    /** Like {@link #onLost}, for the call's own use: not run by {@link #giveUp}, and run for each lost part. */
    void watch(Runnable onLoss) {
        parts.forEach(part -> part.lock.onLost(onLoss));
    }

    @Override
    public Scope makeCurrent() {
        Deque<Scope> scopes = new ArrayDeque<>();
        parts.forEach(part -> scopes.push(part.lock.makeCurrent()));
        scopes.push(HeldLock.super.makeCurrent());
        return () -> scopes.forEach(Scope::close);
    }

    /** Like {@link #makeCurrent}, but the thread does not re-enter the keys. */
    Scope makeCurrentOnly() {
        return HeldLock.super.makeCurrent();
    }

    @Override
    public void close() {
        Futures.join(closeAsync());
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        if (!closing.compareAndSet(false, true)) {
            return CompletableFuture.completedFuture(null);
        }
        boolean intact = isIntact();
        CompletableFuture<?>[] releases =
                parts.stream().map(SharedHold::release).toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(releases).whenComplete((nothing, failure) -> {
            closedIntact = intact && failure == null;
            closed.complete(null);
        });
    }

    @Override
    public String toString() {
        return "HeldLock " + Text.quote(key()) + (keys.size() > 1 ? " and " + (keys.size() - 1) + " more" : "");
    }

    private boolean isIntact() {
        return !givenUp && parts.stream().allMatch(part -> part.lock.isHeld());
    }
}
