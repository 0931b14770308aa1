package io.github.zklock.template;

import static org.awaitility.Awaitility.await;

import io.github.zklock.engine.EngineSettings;
import io.github.zklock.engine.KeyPaths;
import io.github.zklock.engine.LockEngine;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.assertj.core.util.Files;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real server in this JVM, whose insides a test can see, and any number of instances on it. */
public final class Cluster implements AfterEachCallback, AutoCloseable {

    public static final Duration LONG = Duration.ofSeconds(30);

    public record Member(LockEngine engine, ZkLockTemplate locks) {}

    private final Deque<AutoCloseable> toClose = new ArrayDeque<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ZooKeeperServer server;
    private final ServerCnxnFactory connections;

    public Cluster() {
        try {
            File data = Files.newTemporaryFolder();
            toClose.push(() -> Files.delete(data));
            server = new ZooKeeperServer(data, data, 3000);
            connections =
                    ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            connections.startup(server);
            toClose.push(connections::shutdown);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static ConditionFactory eventually() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(LONG);
    }

    public ZooKeeperServer server() {
        return server;
    }

    public String connectString() {
        return "127.0.0.1:" + connections.getLocalPort();
    }

    /** The session is long, so that a test which counts requests meets few heartbeats. */
    public CuratorFrameworkFactory.Builder builder() {
        return CuratorFrameworkFactory.builder()
                .connectString(connectString())
                .sessionTimeoutMs(60_000)
                .connectionTimeoutMs(10_000)
                .ensembleTracker(false)
                .retryPolicy(new RetryOneTime(10));
    }

    public ZkLockTemplate locks() {
        return join().locks();
    }

    public Member join() {
        return join(builder(), EngineSettings.of("/locks"), LockObserver.NONE);
    }

    public Member join(CuratorFrameworkFactory.Builder builder, EngineSettings settings, LockObserver observer) {
        LockEngine engine = new LockEngine(builder, settings);
        toClose.push(engine);
        engine.start();
        engine.ready().orTimeout(LONG.toSeconds(), TimeUnit.SECONDS).join();
        return new Member(engine, new ZkLockTemplate(engine, LONG, observer));
    }

    public CuratorFramework curator() {
        CuratorFramework client = builder().build();
        toClose.push(client);
        client.start();
        return client;
    }

    public <T> Future<T> inBackground(Callable<T> work) {
        return threads.submit(work);
    }

    public List<String> nodesOf(String key) {
        try {
            return server.getZKDatabase().getChildren("/locks/" + KeyPaths.encode(key), null, null);
        } catch (KeeperException.NoNodeException e) {
            return List.of();
        }
    }

    public void awaitNodes(String key, int count) {
        eventually().until(() -> nodesOf(key).size() == count);
    }

    public int ephemerals() {
        return server.getZKDatabase().getDataTree().getEphemeralsCount();
    }

    public int watches() {
        return server.getZKDatabase().getDataTree().getWatchCount();
    }

    public long requests() {
        return server.serverStats().getPacketsReceived();
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        close();
    }

    @Override
    public void close() throws Exception {
        threads.shutdownNow();
        while (!toClose.isEmpty()) {
            toClose.pop().close();
        }
    }
}
