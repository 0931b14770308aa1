package io.github.zklock.template;

import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.engine.format.Text;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What one call was granted or re-entered: a use of each key's {@link Tenure}, in the order of the keys. */
final class Hold implements HeldLock {

    private final ZkLockTemplate template;
    private final List<Tenure> tenures;
    private final @Nullable ThreadHolds thread;
    private final boolean untilTransactionEnds;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final @Nullable Scope scope;
    private volatile boolean closedIntact;

    /** A hold of {@code thread}, which is the calling one, or with {@code null} a hold of its call. */
    Hold(ZkLockTemplate template, List<Tenure> tenures, @Nullable ThreadHolds thread, boolean untilTransactionEnds) {
        this.template = template;
        this.tenures = tenures;
        this.thread = thread;
        this.untilTransactionEnds = thread != null && untilTransactionEnds;
        this.scope = thread == null ? null : HeldLock.super.makeCurrent();
        keepForTransaction();
    }

    @Override
    public String key() {
        return tenures.get(0).grant.key();
    }

    @Override
    public List<String> keys() {
        return tenures.stream().map(tenure -> tenure.grant.key()).toList();
    }

    @Override
    public long fencingToken() {
        return tenures.get(0).grant.token();
    }

    @Override
    public long fencingToken(String key) {
        for (Tenure tenure : tenures) {
            if (tenure.grant.key().equals(key)) {
                return tenure.grant.token();
            }
        }
        throw new IllegalArgumentException("This hold does not have the key " + Text.quote(String.valueOf(key))
                + ". Its first key is " + Text.quote(key()) + "; keys() gives them all.");
    }

    @Override
    public boolean isHeld() {
        // The flag is read last, because a released key reports no loss.
        return isIntact() && !closed.get();
    }

    @Override
    public void onLost(Runnable action) {
        Objects.requireNonNull(action, "action");
        AtomicBoolean ran = new AtomicBoolean();
        for (Tenure tenure : tenures) {
            tenure.grant.onLost(() -> {
                if (!closedIntact && ran.compareAndSet(false, true)) {
                    action.run();
                }
            });
        }
    }

    @Override
    public Scope makeCurrent() {
        Scope current = HeldLock.super.makeCurrent();
        if (thread != null) {
            return current;
        }
        Runnable giveBack = ThreadHolds.of(template).borrow(tenures);
        return () -> {
            giveBack.run();
            current.close();
        };
    }

    @Override
    public void close() {
        if (beginClose()) {
            template.releaser().drop(tenures);
            RuntimeException failure = endClose(isOnOwnThread());
            if (failure != null) {
                throw failure;
            }
        }
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        if (!beginClose()) {
            done.complete(null);
            return done;
        }
        boolean onOwnThread = isOnOwnThread();
        template.releaser().dropAsync(tenures, () -> {
            RuntimeException failure = endClose(onOwnThread);
            if (failure == null) {
                done.complete(null);
            } else {
                done.completeExceptionally(failure);
            }
        });
        return done;
    }

    @Override
    public String toString() {
        return "HeldLock " + Text.quote(key()) + (tenures.size() > 1 ? " and " + (tenures.size() - 1) + " more" : "");
    }

    private boolean beginClose() {
        if (!closed.compareAndSet(false, true)) {
            return false;
        }
        if (scope != null) {
            scope.close();
        }
        if (isOnOwnThread()) {
            keepForTransaction();
        }
        return true;
    }

    /** Runs after the release, which is where a short hold learns that its node was deleted. */
    private @Nullable RuntimeException endClose(boolean onOwnThread) {
        closedIntact = isIntact();
        if (!onOwnThread && thread != null) {
            return new IllegalStateException("Lock " + Text.quote(key()) + " belongs to thread "
                    + Text.quote(thread.threadName()) + " but was closed on another. It is released all the same."
                    + " For a hold that moves between threads, use acquireAsync.");
        }
        for (Tenure tenure : closedIntact ? Collections.<Tenure>emptyList() : tenures) {
            LockLostException loss = tenure.loss("Another holder may have run meanwhile.");
            // Work that has committed under the lock is done, and an error would invite a retry.
            if (loss != null && !tenure.committed) {
                return loss;
            }
        }
        return null;
    }

    private boolean isIntact() {
        for (Tenure tenure : tenures) {
            if (tenure.grant.loss() != null) {
                return false;
            }
        }
        return true;
    }

    private boolean isOnOwnThread() {
        return thread == null || thread.isCurrentThread();
    }

    /** Done at both ends, because a hold may begin in one transaction and close in another. */
    private void keepForTransaction() {
        if (untilTransactionEnds && ZkLockTemplate.HAS_TRANSACTIONS) {
            TransactionHolds.keep(tenures, template.releaser());
        }
    }
}
