package io.github.zklock.template;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lends the keys of a hold that has no thread to the calling one, which re-enters them and checks them at a commit. */
final class Loan {

    private final Releaser releaser;
    private final ThreadKeys thread;
    private final List<ThreadKey> keys = new ArrayList<>(1);
    private final List<@Nullable CompletableFuture<?>> yieldedTo = new ArrayList<>(1);

    Loan(Releaser releaser, List<Tenure> tenures) {
        this.releaser = releaser;
        this.thread = ThreadKeys.of(releaser);
        for (Tenure tenure : tenures) {
            ThreadKey own = thread.get(tenure.grant.key());
            if (own != null && own.tenure.equals(tenure) && own.enter()) {
                lend(own);
            } else if ((own == null || !own.isInUse()) && tenure.retain()) {
                lend(thread.add(tenure));
            }
        }
    }

    /** A transaction may keep the keys with the thread, which then waits for {@code holdEnds} before it re-enters. */
    void end(@Nullable CompletableFuture<?> holdEnds) {
        for (int i = 0; i < keys.size(); i++) {
            keys.get(i).yieldTo(yieldedTo.get(i));
            keys.get(i).yieldTo(holdEnds);
        }
        List<Tenure> unused = thread.leave(keys);
        keys.clear();
        // The thread may be an event loop, and the last user if the hold was closed meanwhile.
        releaser.dropAsync(unused, () -> {});
    }

    private void lend(ThreadKey key) {
        keys.add(key);
        yieldedTo.add(key.takeTurn());
    }
}
