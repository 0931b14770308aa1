package io.github.zklock.shop;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.testbed.ChildJvm;
import io.github.zklock.testbed.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Needs {@code mariadbd} and {@code mariadb-install-db} on the PATH. */
@Tag("mariadb")
class ShopOnMariaDbTest {

    private final int port = Loopback.freePort();
    private final String url = "jdbc:mariadb://" + Loopback.address(port) + "/shop";
    private final JdbcClient database = JdbcClient.create(new DriverManagerDataSource(url, "shop", "shop"));

    @TempDir
    private Path directory;

    private Process server;

    @BeforeEach
    void startMariaDb() throws Exception {
        Path setUp = Files.writeString(directory.resolve("set-up.sql"), """
                CREATE DATABASE shop;
                CREATE USER shop@'127.0.0.1' IDENTIFIED BY 'shop';
                GRANT ALL ON shop.* TO shop@'127.0.0.1';
                """);
        assertThat(run("mariadb-install-db", "--skip-test-db").waitFor())
                .as("see target/mariadb-install-db.log")
                .isZero();
        server = run(
                "mariadbd",
                "--bind-address=" + Loopback.HOST,
                "--port=" + port,
                "--socket=" + directory.resolve("socket"),
                "--skip-name-resolve",
                "--init-file=" + setUp);
        eventually()
                .ignoreExceptions()
                .until(() -> database.sql("SELECT 1").query(Integer.class).single() == 1);
    }

    @AfterEach
    void stopMariaDb() throws InterruptedException {
        server.destroyForcibly().waitFor();
    }

    @Test
    void twoShopsSellExactlyTheStockAndTheDatabaseOutlivesTheirZooKeeper() {
        ShopProcess.Cluster cluster = new ShopProcess.Cluster();
        try (ShopProcess first = ShopProcess.start(onMariaDb(cluster.shop("mariadb")));
                ShopProcess second = ShopProcess.start(onMariaDb(cluster.shop("mariadb,second")))) {
            assertThat(ShopProcess.rush(1000, List.of(first, second))).isEqualTo(Map.of(201, 100L, 409, 900L));
            assertThat(second.http().post("/cart/purchases?products=2,3").status())
                    .isEqualTo(201);
        }
        assertThat(database.sql("SELECT sold FROM product WHERE id = 1 AND stock = 0 AND fence > 0")
                        .query(Integer.class)
                        .single())
                .isEqualTo(100);

        try (ShopProcess restarted = ShopProcess.start(onMariaDb(cluster.shop("mariadb")))) {
            assertThat(restarted.http().post("/products/2/purchases").status()).isEqualTo(201);
            assertThat(restarted.stock(2)).isEqualTo(98);
        }
    }

    private ChildJvm.Builder onMariaDb(ChildJvm.Builder shop) {
        return shop.environment("SPRING_DATASOURCE_URL", url);
    }

    private Process run(String program, String... options) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                program,
                "--no-defaults",
                "--datadir=" + directory.resolve("data"),
                "--user=" + System.getProperty("user.name"),
                "--innodb-log-file-size=8M");
        command.command().addAll(List.of(options));
        return command.redirectErrorStream(true)
                .redirectOutput(Path.of("target", program + ".log").toFile())
                .start();
    }
}
