package io.github.zklock.aop.result;

import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.engine.format.Text;
import io.github.zklock.template.KeyRewrite;
import io.github.zklock.template.LentKeys;
import io.github.zklock.template.ZkLockTemplate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One wait with no thread: for the call's turn at the keys that are held around it, then for the others. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends up in the result.
final class Admission {

    /**
     * What the thread that made a call holds.
     *
     * @param keys its {@link ThreadScope}
     * @param lent those that the template has for it
     */
    record Caller(@Nullable KeyScope keys, @Nullable LentKeys lent) {}

    /**
     * What is held around a call.
     *
     * @param calls the keys of the reactive calls that it is part of
     * @param transaction the keys of its caller's reactive transaction
     */
    record Surroundings(@Nullable KeyScope calls, @Nullable KeyScope transaction, Caller caller) {

        @Nullable
        KeyScope scopeOf(String key) {
            KeyScope call = calls != null ? calls.having(key) : null;
            if (call == null && caller.keys != null) {
                call = caller.keys.having(key);
            }
            return call != null ? call : transaction;
        }
    }

    private final LockSource locks;
    private final KeyRewrite rewrite;
    private final LockRequest request;
    private final Surroundings around;
    private final Map<String, KeyScope> scopes = new HashMap<>();
    private final Map<String, SharedHold> held = new TreeMap<>();
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private final CompletableFuture<CallHold> result = new CompletableFuture<>();
    private boolean takesNewKeys = true;

    private Admission(LockSource locks, KeyRewrite rewrite, Surroundings around) {
        this.locks = locks;
        this.rewrite = rewrite;
        this.request = rewrite.request();
        this.around = around;
    }

    /** Cancelling the result leaves the queue. */
    static CompletableFuture<CallHold> start(LockSource locks, LockRequest request, Surroundings around) {
        KeyRewrite rewrite;
        try {
            // Here, on the caller's thread; and re-entry must not take one tenant's key for another's.
            rewrite = ZkLockTemplate.rewrite(locks.template(), request);
        } catch (RuntimeException failure) {
            return CompletableFuture.failedFuture(failure);
        }
        Admission admission = new Admission(locks, rewrite, around);
        admission.awaitTurn();
        return admission.result;
    }

    /** Waits for the call's turn at those of its keys that are in {@code scope}, and takes no others. Null for none. */
    static @Nullable CompletableFuture<CallHold> reenter(LockSource locks, LockRequest request, KeyScope scope) {
        KeyRewrite rewrite = ZkLockTemplate.rewrite(locks.template(), request);
        if (!scope.hasAnyOf(rewrite.request())) {
            return null;
        }
        Admission admission = new Admission(locks, rewrite, new Surroundings(scope, null, new Caller(null, null)));
        admission.takesNewKeys = false;
        admission.awaitTurn();
        return admission.result;
    }

    private void awaitTurn() {
        for (LockRequest.Claim claim : request.claims()) {
            KeyScope scope = around.scopeOf(claim.key());
            if (scope != null) {
                scopes.put(claim.key(), scope);
            }
        }
        CompletableFuture<Void> turn = scopes.isEmpty() ? null : KeyScope.lineUp(scopes, done);
        after(turn, request, this::enter);
    }

    /** Hands {@code next} the request with what is left of its wait. */
    private void after(@Nullable CompletableFuture<Void> turn, LockRequest timed, Consumer<LockRequest> next) {
        if (turn == null || turn.isDone()) {
            next.accept(timed);
            return;
        }
        long start = System.nanoTime();
        Duration wait = locks.waitOf(timed);
        CompletableFuture<Boolean> mine = turn.thenApply(nothing -> true)
                .completeOnTimeout(false, TimeUnit.NANOSECONDS.convert(wait), TimeUnit.NANOSECONDS);
        result.whenComplete((hold, failure) -> mine.complete(false));
        mine.thenAcceptAsync(
                inTime -> {
                    Duration left = wait.minusNanos(System.nanoTime() - start);
                    if (inTime) {
                        next.accept(request.waitFor(left.isNegative() ? Duration.ZERO : left));
                    } else {
                        fail(new LockTimeoutException(
                                request.key(),
                                "Lock " + Text.quote(request.key()) + " stayed busy for " + wait.toMillis()
                                        + " ms: another call of the same caller or transaction has not ended."));
                    }
                },
                CallThreads.POOL);
    }

    private void enter(LockRequest timed) {
        try {
            List<LockRequest.Claim> missing = reenter();
            if (missing.isEmpty() || !takesNewKeys) {
                admit(null, missing);
                return;
            }
            LentKeys lent = around.caller.lent;
            after(lent != null ? lent.lineUp(missing, done) : null, timed, left -> take(left, missing));
        } catch (RuntimeException failure) {
            fail(failure);
        }
    }

    private void take(LockRequest timed, List<LockRequest.Claim> missing) {
        try {
            HeldLock lent = around.caller.lent != null ? around.caller.lent.take() : null;
            if (lent != null) {
                admit(lent, missing);
                return;
            }
            CompletableFuture<HeldLock> acquiring = ZkLockTemplate.verbatim(locks.template())
                    .acquireAsync(held.isEmpty() ? timed : narrowed(timed, missing));
            result.whenComplete((hold, failure) -> acquiring.cancel(false));
            acquiring.whenComplete((lock, failure) -> {
                if (failure == null) {
                    admit(lock, missing);
                } else {
                    fail(failure);
                }
            });
        } catch (RuntimeException failure) {
            fail(failure);
        }
    }

    /** Returns the claims that nothing around the call holds. */
    private List<LockRequest.Claim> reenter() {
        List<LockRequest.Claim> missing = new ArrayList<>();
        Set<SharedHold> retained = new HashSet<>();
        for (LockRequest.Claim claim : request.claims()) {
            KeyScope scope = scopes.get(claim.key());
            SharedHold hold = scope != null ? scope.get(claim.key()) : null;
            if (hold != null && (retained.contains(hold) || hold.retain())) {
                retained.add(hold);
                held.put(claim.key(), hold);
                hold.checkReentry(claim);
            } else {
                missing.add(claim);
            }
        }
        return missing;
    }

    private void admit(@Nullable HeldLock lock, List<LockRequest.Claim> claims) {
        if (lock != null) {
            SharedHold granted = new SharedHold(lock, claims);
            claims.forEach(claim -> held.put(claim.key(), granted));
        }
        CallHold hold = new CallHold(held, rewrite, done);
        if (!result.complete(hold)) {
            hold.closeAsync();
        }
    }

    private void fail(Throwable failure) {
        held.values().stream().distinct().forEach(SharedHold::release);
        done.complete(null);
        result.completeExceptionally(failure);
    }

    private LockRequest narrowed(LockRequest whole, List<LockRequest.Claim> claims) {
        return LockRequest.ofClaims(claims)
                .name(whole.name())
                .waitFor(locks.waitOf(whole))
                .holdAtLeast(whole.holdAtLeast())
                .freshReads(whole.freshReads())
                .checkSnapshot(whole.checkSnapshot());
    }
}
