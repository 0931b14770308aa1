package io.github.zklock.chaos;

import io.github.zklock.testbed.ChildJvm;
import io.github.zklock.testbed.Loopback;
import java.util.Map;
import java.util.TreeMap;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;
import org.h2.tools.Server;
import org.springframework.jdbc.core.JdbcTemplate;

/** Rows with a total and a fence, in a database that runs as a process of its own. */
public final class Counters {

    private final JdbcTemplate jdbc;

    public Counters(DataSource database) {
        jdbc = new JdbcTemplate(database);
    }

    public static JdbcConnectionPool connect(String url) {
        return JdbcConnectionPool.create(url, "sa", "");
    }

    /** Shuts out every holder with a lower token; false when a higher one has been here. */
    public boolean fence(int id, long token) {
        return jdbc.update("UPDATE counter SET fence = ? WHERE id = ? AND fence <= ?", token, id, token) == 1;
    }

    public long read(int id) {
        return jdbc.queryForObject("SELECT total FROM counter WHERE id = ?", Long.class, id);
    }

    /** False when another holder has fenced the row since. */
    public boolean write(int id, long total, long token) {
        return jdbc.update("UPDATE counter SET total = ? WHERE id = ? AND fence = ?", total, id, token) == 1;
    }

    public void writeUnfenced(int id, long total) {
        jdbc.update("UPDATE counter SET total = ? WHERE id = ?", total, id);
    }

    Map<Integer, Long> totals() {
        Map<Integer, Long> totals = new TreeMap<>();
        jdbc.query("SELECT id, total FROM counter", row -> {
            totals.put(row.getInt(1), row.getLong(2));
        });
        return totals;
    }

    /** The database's process, with the rows 0 to 99 at zero. */
    public static final class Database implements AutoCloseable {

        private final int port = Loopback.freePort();
        private final ChildJvm process = ChildJvm.of(Server.class)
                .property("h2.bindAddress", Loopback.HOST)
                .args("-tcp", "-tcpPort", Integer.toString(port), "-ifNotExists")
                .start();
        private final JdbcConnectionPool pool = connect(url());

        public Database() {
            process.awaitLine("TCP server running");
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            jdbc.execute("CREATE TABLE counter (id INT PRIMARY KEY, fence BIGINT NOT NULL, total BIGINT NOT NULL)");
            jdbc.execute("INSERT INTO counter SELECT x, 0, 0 FROM SYSTEM_RANGE(0, 99)");
        }

        public String url() {
            return "jdbc:h2:tcp://" + Loopback.address(port) + "/mem:counters;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000";
        }

        public Counters counters() {
            return new Counters(pool);
        }

        @Override
        public void close() {
            pool.dispose();
            process.kill();
        }
    }
}
