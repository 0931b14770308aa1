package io.github.zklock.template;

import io.github.zklock.template.transaction.CommitListener;

/** Lets a transaction commit only while its thread still has every key that it took. */
public final class CommitGuard implements CommitListener {

    @Override
    public void beforeCommit() {
        ThreadKeys.forEachOfThread(Tenure::checkBeforeCommit);
    }

    @Override
    public void committed() {
        ThreadKeys.forEachOfThread(tenure -> tenure.committed = true);
    }
}
