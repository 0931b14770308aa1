package io.github.zklock.aop.result;

import io.github.zklock.HeldLock;
import io.github.zklock.LockDeadlockException;
import io.github.zklock.LockKind;
import io.github.zklock.LockLostException;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.runtime.Users;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** A hold of no thread, kept for as long as any call or reactive transaction uses it. */
final class SharedHold {

    final HeldLock lock;
    private final Map<String, LockKind> kinds = new HashMap<>();
    private final Users users = new Users();

    SharedHold(HeldLock lock, List<LockRequest.Claim> claims) {
        this.lock = lock;
        claims.forEach(claim -> kinds.put(claim.key(), claim.kind()));
    }

    /** False when the last user has left. */
    boolean retain() {
        return users.enter();
    }

    /** Ends the one use there is, and leaves the closing to the caller. False when there are others. */
    boolean leaveIfAlone() {
        return users.leaveIfAlone();
    }

    /** Fails when the lock was lost. */
    CompletableFuture<Void> release() {
        boolean intact = lock.isHeld();
        if (users.leave()) {
            return lock.closeAsync();
        }
        return intact
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.failedFuture(lost("Another holder may have run meanwhile."));
    }

    /** Throws unless this hold gives all that {@code claim} asks for. */
    void checkReentry(LockRequest.Claim claim) {
        LockKind held = Objects.requireNonNull(kinds.get(claim.key()));
        if (!held.covers(claim.kind())) {
            throw new LockDeadlockException(
                    claim.key(),
                    "Lock " + Text.quote(claim.key()) + " would wait for itself: its caller holds it as " + held
                            + " and it is asked for as " + claim.kind() + ". Take the stronger lock first.");
        }
        requireHeld("It cannot be re-entered.");
    }

    void requireHeld(String consequence) {
        if (!lock.isHeld()) {
            throw lost(consequence);
        }
    }

    private LockLostException lost(String consequence) {
        return new LockLostException(lock.key(), "Lock " + Text.quote(lock.key()) + " was lost. " + consequence);
    }
}
