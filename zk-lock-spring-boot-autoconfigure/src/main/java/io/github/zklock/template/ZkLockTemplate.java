package io.github.zklock.template;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockDeadlockException;
import io.github.zklock.LockInterruptedException;
import io.github.zklock.LockMode;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.LockEngine;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.format.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** The template on a {@link LockEngine}. It asks the engine only for the keys that the thread does not hold yet. */
public final class ZkLockTemplate implements DistributedLockTemplate {

    static final boolean HAS_TRANSACTIONS = ClassUtils.isPresent(
            "org.springframework.transaction.support.TransactionSynchronizationManager",
            ZkLockTemplate.class.getClassLoader());

    /** As good as forever, yet safe to add to the clock. */
    private static final long LONGEST_LINGER = Long.MAX_VALUE / 4;

    private final LockEngine engine;
    private final Duration defaultWait;
    private final LockObserver observer;
    private final Releaser releaser;

    public ZkLockTemplate(LockEngine engine, Duration defaultWait, LockObserver observer) {
        this.engine = engine;
        this.defaultWait = defaultWait;
        this.observer = observer;
        this.releaser = new Releaser(engine);
    }

    /** Completes when no hold is open. A key that only lingers does not count. */
    public CompletableFuture<Void> whenIdle() {
        return releaser.whenIdle();
    }

    @Override
    public HeldLock acquire(LockRequest request) {
        try {
            return acquire(request, waitOf(request), true);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted(request, e);
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // These stages only clean up after the future that is returned.
    public CompletableFuture<HeldLock> acquireAsync(LockRequest request) {
        CompletableFuture<HeldLock> result = new CompletableFuture<>();
        CallRecord observed = new CallRecord(observer, request);
        // Whichever comes first, the grant or the caller's giving up, tells the observer.
        CompletableFuture<List<Grant>> granted = new CompletableFuture<>();
        Runnable cancel = engine.acquireAsync(
                request.claims(),
                waitOf(request),
                grants -> {
                    if (!granted.complete(grants)) {
                        engine.releaseAsync(grants, () -> {});
                    }
                },
                granted::completeExceptionally);
        granted.whenComplete((grants, failure) -> {
            if (failure != null) {
                cancel.run();
                observed.failed(failure);
                result.completeExceptionally(failure);
                return;
            }
            List<Tenure> tenures = begin(grants, observed, null);
            linger(tenures, request);
            Hold hold = new Hold(this, tenures, null, false);
            if (!result.complete(hold)) {
                hold.closeAsync();
            }
        });
        result.whenComplete((hold, failure) -> {
            if (!granted.isDone()) {
                granted.cancel(false);
            }
        });
        return result;
    }

    @Override
    public Lock asLock(String key) {
        return new LockView(this, LockRequest.of(key));
    }

    @Override
    public ReadWriteLock asReadWriteLock(String key) {
        LockRequest request = LockRequest.of(key);
        return new LockView.Pair(
                new LockView(this, request.mode(LockMode.READ)), new LockView(this, request.mode(LockMode.WRITE)));
    }

    Releaser releaser() {
        return releaser;
    }

    Hold acquireInterruptibly(LockRequest request, Duration waitFor) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return acquire(request, waitFor, true);
    }

    Hold acquireIgnoringInterrupts(LockRequest request, Duration waitFor) {
        try {
            return acquire(request, waitFor, false);
        } catch (InterruptedException e) {
            throw new AssertionError("The engine was told to keep interrupts for later", e);
        }
    }

    private Hold acquire(LockRequest request, Duration waitFor, boolean interruptible) throws InterruptedException {
        ThreadHolds thread = ThreadHolds.of(this);
        List<Tenure> tenures = new ArrayList<>(request.claims().size());
        try {
            List<LockRequest.Claim> missing = reenter(request.claims(), thread, tenures);
            if (!missing.isEmpty()) {
                boolean mixed = !tenures.isEmpty();
                tenures.addAll(await(request, missing, waitFor, thread, interruptible));
                if (mixed) {
                    tenures.sort(Comparator.comparing(tenure -> tenure.grant.key()));
                }
            }
        } catch (InterruptedException | RuntimeException e) {
            releaser.drop(tenures);
            throw e;
        }
        linger(tenures, request);
        return new Hold(this, tenures, thread, request.untilTransactionEnds());
    }

    /** Adds the keys that the thread already holds to {@code reentered}, and returns the other claims. */
    private static List<LockRequest.Claim> reenter(
            List<LockRequest.Claim> claims, ThreadHolds thread, List<Tenure> reentered) {
        List<LockRequest.Claim> missing = new ArrayList<>(claims.size());
        for (LockRequest.Claim claim : claims) {
            Tenure held = thread.get(claim.key());
            if (held == null || !held.retain()) {
                missing.add(claim);
                continue;
            }
            reentered.add(held);
            if (!held.grant.kind().covers(claim.kind())) {
                throw new LockDeadlockException(
                        claim.key(),
                        "Lock " + Text.quote(claim.key()) + " would wait for itself: this thread holds it as "
                                + held.grant.kind() + " and asks for " + claim.kind()
                                + ". Take the stronger lock first, or release the weaker one.");
            }
            held.requireHeld("It cannot be re-entered.");
        }
        return missing;
    }

    private List<Tenure> await(
            LockRequest request,
            List<LockRequest.Claim> claims,
            Duration waitFor,
            ThreadHolds thread,
            boolean interruptible)
            throws InterruptedException {
        CallRecord observed = new CallRecord(observer, request);
        List<Grant> grants;
        try {
            grants = engine.acquire(claims, waitFor, thread.owner, interruptible);
        } catch (InterruptedException e) {
            observed.failed(interrupted(request, e));
            throw e;
        } catch (RuntimeException e) {
            observed.failed(e);
            throw e;
        }
        List<Tenure> tenures = begin(grants, observed, thread);
        tenures.forEach(thread::add);
        return tenures;
    }

    private List<Tenure> begin(List<Grant> grants, CallRecord observed, @Nullable ThreadHolds thread) {
        releaser.callGranted();
        observed.acquired(grants.size());
        List<Tenure> tenures = new ArrayList<>(grants.size());
        for (Grant grant : grants) {
            tenures.add(new Tenure(grant, observed, thread));
        }
        return tenures;
    }

    private static void linger(List<Tenure> tenures, LockRequest request) {
        if (!request.holdAtLeast().isZero()) {
            long until =
                    System.nanoTime() + Math.min(TimeUnit.NANOSECONDS.convert(request.holdAtLeast()), LONGEST_LINGER);
            tenures.forEach(tenure -> tenure.keepUntil(until));
        }
    }

    private Duration waitOf(LockRequest request) {
        return request.waitFor().orElse(request.holdAtLeast().isZero() ? defaultWait : Duration.ZERO);
    }

    private static LockInterruptedException interrupted(LockRequest request, InterruptedException cause) {
        return new LockInterruptedException(
                request.key(), "The wait for lock " + Text.quote(request.key()) + " was interrupted.", cause);
    }
}
