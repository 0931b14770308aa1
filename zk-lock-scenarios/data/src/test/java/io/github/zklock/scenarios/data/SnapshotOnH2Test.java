package io.github.zklock.scenarios.data;

import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;

class SnapshotOnH2Test extends SnapshotContract {

    @Override
    Store start() {
        return Store.onH2();
    }

    @Override
    int snapshotIsolation() {
        return ISOLATION_REPEATABLE_READ;
    }
}
