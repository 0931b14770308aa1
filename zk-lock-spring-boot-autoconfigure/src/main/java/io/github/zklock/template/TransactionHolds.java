package io.github.zklock.template;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The keys of one template that must stay taken until one transaction has ended. Loaded only with spring-tx. */
final class TransactionHolds implements TransactionSynchronization {

    private final Releaser releaser;
    private final Set<Tenure> kept = new LinkedHashSet<>();

    private TransactionHolds(Releaser releaser) {
        this.releaser = releaser;
    }

    /** Makes the running transaction, if there is one, a user of {@code tenures}. */
    static void keep(List<Tenure> tenures, Releaser releaser) {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            return;
        }
        TransactionHolds holds = ofRunningTransaction(releaser);
        for (Tenure tenure : tenures) {
            if (!holds.kept.contains(tenure) && tenure.retain()) {
                holds.kept.add(tenure);
            }
        }
    }

    private static TransactionHolds ofRunningTransaction(Releaser releaser) {
        if (TransactionSynchronizationManager.getResource(releaser) instanceof TransactionHolds bound) {
            return bound;
        }
        TransactionHolds holds = new TransactionHolds(releaser);
        TransactionSynchronizationManager.registerSynchronization(holds);
        holds.resume();
        return holds;
    }

    @Override
    public void suspend() {
        TransactionSynchronizationManager.unbindResourceIfPossible(releaser);
    }

    /** A callback after the commit may have added a second set to this transaction; either can take new keys. */
    @Override
    public void resume() {
        suspend();
        TransactionSynchronizationManager.bindResource(releaser, this);
    }

    /** {@link CommitGuard} checks later and better, but cannot reach a transaction manager that is no bean. */
    @Override
    public void beforeCommit(boolean readOnly) {
        kept.forEach(Tenure::checkBeforeCommit);
    }

    /** JTA may complete on another thread, so the binding is undone here too. */
    @Override
    public void beforeCompletion() {
        suspend();
    }

    @Override
    public void afterCompletion(int status) {
        suspend();
        releaser.drop(kept);
    }
}
