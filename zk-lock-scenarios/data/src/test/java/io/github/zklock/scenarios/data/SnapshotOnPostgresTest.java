package io.github.zklock.scenarios.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;

import io.github.zklock.testbed.DatabaseServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;

@Tag("postgres")
class SnapshotOnPostgresTest extends ServerContract {

    @Override
    Store start() {
        server = DatabaseServer.postgres();
        return new Store(server.url(), WebApplicationType.NONE);
    }

    @Override
    int snapshotIsolation() {
        return ISOLATION_REPEATABLE_READ;
    }

    @Test
    void theDefaultIsolationNeedsNoRefusal() {
        Store.crowd(
                20,
                buyer -> store.inTransaction(() -> {
                    assertThat(store.products.findById(id)).isPresent();
                    store.checkout.buy(id);
                }));

        assertThat(store.stock(id)).isEqualTo(80);
    }
}
