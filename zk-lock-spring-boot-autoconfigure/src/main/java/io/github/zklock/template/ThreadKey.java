package io.github.zklock.template;

import io.github.zklock.LockMode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One thread's right to re-enter a key. It lasts while the thread's holds or transactions use it, and for that time is
 * one user of the {@link Tenure}. Any thread may leave it; all else is for its own thread.
 */
final class ThreadKey {

    final Tenure tenure;

    /** The innermost hold that nothing is sure to close. */
    @Nullable
    LooseHold loose;

    private final AtomicInteger users = new AtomicInteger(1);
    private @Nullable CompletableFuture<?> workElsewhere;

    ThreadKey(Tenure tenure) {
        this.tenure = tenure;
    }

    /** False when the last user has just left, on another thread. */
    boolean enter() {
        return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** True for the last user, who must drop the tenure. */
    boolean leave() {
        return users.decrementAndGet() == 0;
    }

    boolean isInUse() {
        return users.get() > 0;
    }

    /** Work goes on under this key off the thread, which must not re-enter before {@code end}. Readers may. */
    void yieldTo(@Nullable CompletableFuture<?> end) {
        if (end != null && tenure.grant.kind().mode() != LockMode.READ) {
            CompletableFuture<?> earlier = workElsewhere();
            workElsewhere = earlier == null ? end : CompletableFuture.allOf(earlier, end);
        }
    }

    /** What the thread must wait for before it re-enters. */
    @Nullable
    CompletableFuture<?> workElsewhere() {
        return workElsewhere == null || workElsewhere.isDone() ? null : workElsewhere;
    }

    /** Lets the thread in as a part of the work elsewhere, and returns that work, to be yielded to again. */
    @Nullable
    CompletableFuture<?> takeTurn() {
        CompletableFuture<?> work = workElsewhere();
        workElsewhere = null;
        return work;
    }
}
