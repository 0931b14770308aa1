package io.github.zklock.scenarios.data;

import static org.springframework.transaction.TransactionDefinition.ISOLATION_DEFAULT;

import io.github.zklock.testbed.DatabaseServer;
import org.junit.jupiter.api.Tag;
import org.springframework.boot.WebApplicationType;

/** MySQL's own driver, on a MySQL server where one is installed and otherwise on MariaDB. */
@Tag("mariadb")
class SnapshotOnMySqlTest extends ServerContract {

    @Override
    Store start() {
        server = DatabaseServer.hasMySql() ? DatabaseServer.mySql() : DatabaseServer.mariaDb();
        return new Store(
                server.url().replace("jdbc:mariadb:", "jdbc:mysql:"),
                WebApplicationType.NONE,
                DatabaseServer.hasMySql()
                        ? "spring.jpa.database=mysql"
                        : "spring.jpa.database-platform=org.hibernate.dialect.MariaDBDialect");
    }

    @Override
    int snapshotIsolation() {
        return ISOLATION_DEFAULT;
    }
}
