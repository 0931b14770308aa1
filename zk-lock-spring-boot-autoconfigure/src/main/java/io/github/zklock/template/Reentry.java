package io.github.zklock.template;

import io.github.zklock.LockDeadlockException;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.engine.format.Text;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Decides whether a call may use a key that its thread already has. */
final class Reentry {

    private Reentry() {}

    /**
     * Takes from the thread what an earlier task has left on this key.
     *
     * @param caller the call's stack, if it has been recorded
     */
    static void evictStrangers(ThreadKey key, @Nullable CallStack caller) {
        key.loose = LooseHold.stillOpen(key.loose);
        while (key.loose != null) {
            CallStack takenAt = key.loose.takenAt();
            if (takenAt.isInCoroutine()) {
                throw heldByCoroutine(key.tenure.grant.key());
            }
            if (!takenAt.isDispatched() || !takenAt.mayHaveEndedBefore(caller != null ? caller : new CallStack())) {
                return;
            }
            key.loose.hold().abandon();
            key.loose = LooseHold.stillOpen(key.loose);
        }
    }

    /** Waits while work that the thread has started goes on under the key, and returns what is left of the wait. */
    static Duration awaitTurn(ThreadKey key, Duration waitFor, boolean interruptible) throws InterruptedException {
        CompletableFuture<?> work = key.workElsewhere();
        if (work == null || !key.isInUse()) {
            return waitFor;
        }
        long start = System.nanoTime();
        CompletableFuture<Boolean> turn = work.thenApply(ended -> true)
                .completeOnTimeout(false, TimeUnit.NANOSECONDS.convert(waitFor), TimeUnit.NANOSECONDS);
        if (!(interruptible ? get(turn) : turn.join())) {
            String name = key.tenure.grant.key();
            throw new LockTimeoutException(
                    name,
                    "Lock " + Text.quote(name) + " stayed busy for " + waitFor.toMillis()
                            + " ms: work that this thread started under it has not ended.");
        }
        Duration left = waitFor.minusNanos(System.nanoTime() - start);
        return left.isNegative() ? Duration.ZERO : left;
    }

    /** Throws unless what the thread has gives all that {@code claim} asks for. */
    static void check(ThreadKey key, LockRequest.Claim claim) {
        Tenure held = key.tenure;
        if (!held.grant.kind().covers(claim.kind())) {
            throw new LockDeadlockException(
                    claim.key(),
                    "Lock " + Text.quote(claim.key()) + " would wait for itself: this thread holds it as "
                            + held.grant.kind() + " and asks for " + claim.kind()
                            + ". Take the stronger lock first, or release the weaker one.");
        }
        held.requireHeld("It cannot be re-entered.");
    }

    private static boolean get(CompletableFuture<Boolean> turn) throws InterruptedException {
        try {
            return turn.get();
        } catch (ExecutionException e) {
            throw new AssertionError("The end of a hold never fails", e);
        }
    }

    private static IllegalStateException heldByCoroutine(String key) {
        return new IllegalStateException("Lock " + Text.quote(key) + " is held by a coroutine of this thread, and"
                + " cannot be told from the others that share the thread. Move the work to a suspend function with"
                + " @ZkLock, or suspend for the lock with acquireAsync(key, waitFor).await().use { }.");
    }
}
