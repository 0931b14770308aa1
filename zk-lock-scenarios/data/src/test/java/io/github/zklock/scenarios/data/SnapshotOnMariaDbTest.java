package io.github.zklock.scenarios.data;

import static org.springframework.transaction.TransactionDefinition.ISOLATION_DEFAULT;

import io.github.zklock.testbed.DatabaseServer;
import org.junit.jupiter.api.Tag;
import org.springframework.boot.WebApplicationType;

@Tag("mariadb")
class SnapshotOnMariaDbTest extends ServerContract {

    @Override
    Store start() {
        server = DatabaseServer.mariaDb();
        return new Store(server.url(), WebApplicationType.NONE);
    }

    @Override
    int snapshotIsolation() {
        return ISOLATION_DEFAULT;
    }
}
