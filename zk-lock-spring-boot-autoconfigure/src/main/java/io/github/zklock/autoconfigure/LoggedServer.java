package io.github.zklock.autoconfigure;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.server.ContainerManager;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.jspecify.annotations.Nullable;

/**
 * A single ZooKeeper server that keeps a log and no snapshots. ZooKeeper's snapshot code does not load without Snappy,
 * which is 2 MB of native libraries.
 */
final class LoggedServer extends ZooKeeperServer {

    private static final int TICK_MILLIS = 250;

    private @Nullable ContainerManager reaper;

    LoggedServer(Path data) throws IOException {
        super(new LogOnly(data.toFile()), TICK_MILLIS, "");
        setMaxSessionTimeout(Integer.MAX_VALUE);
    }

    /** With no data it counts transactions from the clock, so that fencing tokens go on growing. */
    @Override
    public void loadData() throws IOException, InterruptedException {
        super.loadData();
        if (getZxid() == 0) {
            setZxid(System.currentTimeMillis() << 8);
            getZKDatabase().setlastProcessedZxid(getZxid());
        }
    }

    /** Also removes empty keys, at a standalone server's default pace. */
    @Override
    public synchronized void startup() {
        super.startup();
        reaper = new ContainerManager(getZKDatabase(), firstProcessor, 60_000, 10_000);
        reaper.start();
    }

    void stop() throws IOException {
        if (reaper != null) {
            reaper.stop();
        }
        shutdown(true);
        getTxnLogFactory().close();
    }

    private static final class LogOnly extends FileTxnSnapLog {

        LogOnly(File directory) throws IOException {
            super(directory, directory);
        }

        @Override
        public long restore(DataTree tree, Map<Long, Integer> sessions, PlayBackListener listener) throws IOException {
            return fastForwardFromEdits(tree, sessions, listener);
        }

        @Override
        public @Nullable File save(DataTree tree, ConcurrentHashMap<Long, Integer> sessions, boolean sync) {
            return null;
        }
    }
}
