package io.github.zklock.template;

import io.github.zklock.LockLostException;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.runtime.Durations;
import io.github.zklock.engine.runtime.Users;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One granted key, kept for as long as a thread or a detached hold uses it. */
final class Tenure {

    final Grant grant;
    final CallRecord call;

    /** Whether work has committed under it, with no later work turned away for its loss. */
    volatile boolean committed;

    private final Users users = new Users();
    private volatile @Nullable Long keepUntil;

    Tenure(Grant grant, CallRecord call) {
        this.grant = grant;
        this.call = call;
    }

    /** False when the last user has just left, on another thread. */
    boolean retain() {
        return users.enter();
    }

    /** True for the last user, who must release the grant. */
    boolean drop() {
        return users.leave();
    }

    boolean hasOneUser() {
        return users.count() == 1;
    }

    /** Keeps the key taken for at least this long from now. */
    void keepFor(Duration atLeast) {
        if (atLeast.isZero()) {
            return;
        }
        long time = System.nanoTime() + Durations.nanos(atLeast);
        Long current = keepUntil;
        if (current == null || time - current > 0) {
            keepUntil = time;
        }
    }

    long timeToLinger() {
        Long until = keepUntil;
        return until == null ? 0 : until - System.nanoTime();
    }

    /** Throws if the key is lost, so that the transaction rolls back. */
    void checkBeforeCommit() {
        requireHeld("The transaction is rolled back.");
    }

    /** Throws if the key is lost. The work that is turned away makes that an error, whatever committed before. */
    void requireHeld(String consequence) {
        LockLostException loss = loss(consequence);
        if (loss != null) {
            committed = false;
            throw loss;
        }
    }

    /** The error for a key that is lost; {@code null} for one that is not. */
    @Nullable
    LockLostException loss(String consequence) {
        String reason = grant.loss();
        return reason == null
                ? null
                : new LockLostException(
                        grant.key(), "Lock " + Text.quote(grant.key()) + " was lost: " + reason + ". " + consequence);
    }
}
