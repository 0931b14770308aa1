package io.github.zklock.template;

import io.github.zklock.LockMode;
import io.github.zklock.engine.runtime.Users;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thread's right to re-enter a key. It lasts while the thread's holds or transactions use it, and for that time is
 * one user of the {@link Tenure}. Any thread may leave it or line up for it; all else is for its own thread.
 */
final class ThreadKey {

    /** A hold that was detached, and how many calls its thread had lent keys to when the hold began. */
    private record Detached(CompletableFuture<?> end, long lentBefore) {}

    final Tenure tenure;

    /** The innermost hold that nothing is sure to close. */
    @Nullable
    LooseHold loose;

    private final Users users = new Users();
    private volatile @Nullable CompletableFuture<?> workElsewhere;
    private @Nullable CompletableFuture<?> lentWork;
    private List<Detached> detached = List.of();

    ThreadKey(Tenure tenure) {
        this.tenure = tenure;
    }

    String name() {
        return tenure.grant.key();
    }

    /** False when the last user has just left, on another thread. */
    boolean enter() {
        return users.enter();
    }

    /** True for the last user, who must drop the tenure. */
    boolean leave() {
        return users.leave();
    }

    boolean isInUse() {
        return users.count() > 0;
    }

    /** Work goes on under this key off the thread, which must not re-enter before {@code end}. Readers may. */
    synchronized void yieldTo(@Nullable CompletableFuture<?> end) {
        if (end != null && tenure.grant.kind().mode() != LockMode.READ) {
            CompletableFuture<?> earlier = workElsewhere();
            workElsewhere = earlier == null ? end : CompletableFuture.allOf(earlier, end);
        }
    }

    /** Like {@link #yieldTo}, for a hold of this thread that goes on elsewhere. */
    synchronized void yieldToDetached(@Nullable CompletableFuture<?> end, long lentBefore) {
        yieldTo(end);
        if (end != null) {
            detached = Stream.concat(
                            detached.stream().filter(hold -> !hold.end.isDone()),
                            Stream.of(new Detached(end, lentBefore)))
                    .toList();
        }
    }

    /**
     * Gives the thread's call with this number the next turn, and returns what it must wait for: other such calls, and
     * holds that began after it was put together. One that began before may be the call's own caller.
     */
    synchronized List<CompletableFuture<?>> lineUp(long number, CompletableFuture<?> done) {
        List<CompletableFuture<?>> ahead = new ArrayList<>();
        if (tenure.grant.kind().mode() != LockMode.READ) {
            detached.stream().filter(hold -> hold.lentBefore >= number).forEach(hold -> ahead.add(hold.end));
            CompletableFuture<?> earlier = lentWork;
            if (earlier != null) {
                ahead.add(earlier);
            }
            lentWork = earlier == null ? done : CompletableFuture.allOf(earlier, done);
            yieldTo(done);
        }
        return ahead;
    }

    /** What the thread must wait for before it re-enters. */
    @Nullable
    CompletableFuture<?> workElsewhere() {
        CompletableFuture<?> work = workElsewhere;
        return work == null || work.isDone() ? null : work;
    }

    /** Lets the thread in as a part of the work elsewhere, and returns that work, to be yielded to again. */
    @Nullable
    synchronized CompletableFuture<?> takeTurn() {
        CompletableFuture<?> work = workElsewhere();
        workElsewhere = null;
        return work;
    }
}
