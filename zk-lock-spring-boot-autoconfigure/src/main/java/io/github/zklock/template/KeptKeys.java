package io.github.zklock.template;

import io.github.zklock.template.transaction.Participant;
import io.github.zklock.template.transaction.ThreadTransactions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A thread's keys that must stay taken until one transaction has ended. Loaded only with spring-tx. */
final class KeptKeys implements Participant {

    private final ThreadKeys thread;
    private final Releaser releaser;
    private final Set<ThreadKey> kept = new LinkedHashSet<>();

    private KeptKeys(ThreadKeys thread, Releaser releaser) {
        this.thread = thread;
        this.releaser = releaser;
    }

    /** Makes every transaction that runs on the calling thread a user of {@code keys}. */
    static void keep(List<ThreadKey> keys, ThreadKeys thread, Releaser releaser) {
        ThreadTransactions.joinAll(thread, () -> new KeptKeys(thread, releaser), transaction -> transaction.add(keys));
    }

    private void add(List<ThreadKey> keys) {
        for (ThreadKey key : keys) {
            if (!kept.contains(key) && key.enter()) {
                kept.add(key);
            }
        }
    }

    /** {@link CommitGuard} checks too, but cannot reach a transaction manager that is no bean. */
    @Override
    public void beforeCommit() {
        kept.forEach(key -> key.tenure.checkBeforeCommit());
    }

    @Override
    public void ended() {
        releaser.drop(thread.leave(kept));
    }
}
