package io.github.zklock.autoconfigure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.server.ContainerManager;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.FileSystemUtils;

/** A real, single ZooKeeper server on loopback. Its data lives in a temporary directory and goes with it. */
final class EmbeddedServer implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(EmbeddedServer.class);
    private static final String HOST = "127.0.0.1";
    private static final int TICK_MILLIS = 250;
    private static final Map<String, String> JARS_BY_CLASS = Map.of(
            "com.codahale.metrics.Reservoir", "io.dropwizard.metrics:metrics-core:4.2.30",
            "org.xerial.snappy.SnappyInputStream", "org.xerial.snappy:snappy-java:1.1.10.7");

    private final NIOServerCnxnFactory connections = new NIOServerCnxnFactory();
    private final Path data;
    private final Server server;

    @SuppressWarnings("AddressSelection") // A literal has one address.
    private EmbeddedServer(int port) throws IOException, InterruptedException {
        connections.configure(new InetSocketAddress(HOST, port), 0);
        data = Files.createTempDirectory("zk-lock-embedded-");
        server = new Server(data);
        connections.startup(server);
        log.info(
                "Started an embedded ZooKeeper at {}:{}, for tests and first steps. Its data is in {} until it stops.",
                HOST,
                connections.getLocalPort(),
                data);
    }

    static EmbeddedServer start(int port, @Nullable ClassLoader classLoader) {
        // Without them the server dies on a thread of its own, and the client only times out.
        List<String> missing = JARS_BY_CLASS.entrySet().stream()
                .filter(jar -> !ClassUtils.isPresent(jar.getKey(), classLoader))
                .map(Map.Entry::getValue)
                .sorted()
                .toList();
        if (!missing.isEmpty()) {
            throw new ZkStartupException(
                    "zk.embedded.enabled is true, but the embedded ZooKeeper lacks " + String.join(" and ", missing)
                            + ".",
                    "Add to your dependencies what is missing. For tests, zk-lock-spring-boot-test brings it along.");
        }
        try {
            return new EmbeddedServer(port);
        } catch (BindException e) {
            throw new ZkStartupException(
                    "The embedded ZooKeeper cannot listen on " + HOST + ":" + port + ": " + e.getMessage() + ".",
                    "To share the ZooKeeper that runs there, set zk.embedded.enabled=false and zk.connect-string="
                            + HOST + ":" + port + ". For a separate one, change zk.embedded.port; 0 picks a free port.",
                    e);
        } catch (IOException e) {
            throw new UncheckedIOException("The embedded ZooKeeper did not start.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while the embedded ZooKeeper was starting.", e);
        }
    }

    /** Whether {@code server} is a way to write the address of an embedded server on {@code port}. */
    static boolean isAt(InetSocketAddress server, int port) {
        String host = server.getHostString();
        return server.getPort() == port && (host.equals(HOST) || host.equalsIgnoreCase("localhost"));
    }

    InetSocketAddress address() {
        return InetSocketAddress.createUnresolved(HOST, connections.getLocalPort());
    }

    @Override
    public void close() throws IOException {
        server.reaper.stop();
        connections.shutdown();
        server.getTxnLogFactory().close();
        FileSystemUtils.deleteRecursively(data);
    }

    private static final class Server extends ZooKeeperServer {

        @SuppressWarnings("NullAway.Init") // Set by startup(), which precedes every use.
        private ContainerManager reaper;

        Server(Path data) throws IOException {
            super(data.toFile(), data.toFile(), TICK_MILLIS);
            setMaxSessionTimeout(Integer.MAX_VALUE);
        }

        /** Counts transactions from the clock, so that fencing tokens go on growing although the data is gone. */
        @Override
        public void loadData() throws IOException, InterruptedException {
            super.loadData();
            setZxid(System.currentTimeMillis() << 8);
            getZKDatabase().setlastProcessedZxid(getZxid());
        }

        /** Also removes empty keys, at a standalone server's default pace. */
        @Override
        public synchronized void startup() {
            super.startup();
            reaper = new ContainerManager(getZKDatabase(), firstProcessor, 60_000, 10_000);
            reaper.start();
        }
    }
}
