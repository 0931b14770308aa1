package io.github.zklock.template;

import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A thread's keys, for one call that the thread has put together and that may start later, on any thread. */
public final class LentKeys {

    /** One for all keys, so that calls with several line up in the same order for each. */
    private static final Object LINING_UP = new Object();

    private final Map<String, ThreadKey> keys = new HashMap<>();
    private final Map<String, CompletableFuture<?>> earlierWork = new HashMap<>();
    private final long number;
    private final Supplier<@Nullable HeldLock> holds;

    LentKeys(List<ThreadKey> keys, long number, Supplier<@Nullable HeldLock> holds) {
        this.number = number;
        this.holds = holds;
        for (ThreadKey key : keys) {
            this.keys.put(key.tenure.grant.key(), key);
            CompletableFuture<?> work = key.workElsewhere();
            if (work != null) {
                earlierWork.put(key.tenure.grant.key(), work);
            }
        }
    }

    /**
     * Puts the call behind the thread's other work under these keys.
     *
     * @param done completes when the call has ended or left
     * @return completes when it is the call's turn
     */
    public CompletableFuture<Void> lineUp(List<LockRequest.Claim> claims, CompletableFuture<Void> done) {
        List<CompletableFuture<?>> ahead = new ArrayList<>();
        synchronized (LINING_UP) {
            for (LockRequest.Claim claim : claims) {
                ThreadKey key = keys.get(claim.key());
                if (key != null) {
                    ahead.addAll(key.lineUp(number, done));
                }
                CompletableFuture<?> work = earlierWork.get(claim.key());
                if (work != null) {
                    ahead.add(work);
                }
            }
        }
        return CompletableFuture.allOf(ahead.toArray(CompletableFuture<?>[]::new));
    }

    /** A hold of no thread on the keys, whoever's turn it is; {@code null} once they have been released. */
    public @Nullable HeldLock take() {
        return holds.get();
    }
}
