package io.github.zklock.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.DistributedLockTemplate;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.ServerMetrics;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.quorum.flexible.QuorumMaj;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;

/** A fresh server for each test, and the applications and plain clients that the test starts on it. */
public final class TestCluster implements BeforeEachCallback, AfterEachCallback {

    /** Has no address. */
    static final ApplicationContextRunner BARE = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(ZkLockAutoConfiguration.class))
            .withPropertyValues("zk.connection-timeout=10s");

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private EmbeddedServer server;
    private CuratorFramework outsider;

    @ImportAutoConfiguration({
        ZkLockAutoConfiguration.class,
        AopAutoConfiguration.class,
        LifecycleAutoConfiguration.class
    })
    static class Application {}

    @Override
    public void beforeEach(ExtensionContext context) {
        server = keep(EmbeddedServer.start(0, null));
        outsider = null;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30));
    }

    /** Asserts that start-up failed for a reason that we explain, and returns the explanation. */
    static String refusal(Throwable startupFailure) {
        assertThat(startupFailure).as("start-up failure").isNotNull();
        var analysis = new ZkStartupFailureAnalyzer().analyze(startupFailure);
        if (analysis == null) {
            throw new AssertionError("The failure has no analysis", startupFailure);
        }
        return analysis.getDescription() + " " + analysis.getAction();
    }

    static void assertLocks(ApplicationContext context) {
        boolean held = context.getBean(DistributedLockTemplate.class)
                .execute("product-42", Duration.ofSeconds(20), lock -> lock.isHeld());
        assertThat(held).isTrue();
    }

    public int port() {
        return server.address().getPort();
    }

    public String address() {
        return ConnectString.format(server.address());
    }

    public ApplicationContextRunner runner() {
        return BARE.withPropertyValues("zk.connect-string=" + address());
    }

    /** Starts an application that runs until the test ends. */
    public ConfigurableApplicationContext start(String... properties) {
        return start(builder -> builder, properties);
    }

    public ConfigurableApplicationContext start(UnaryOperator<SpringApplicationBuilder> change, String... properties) {
        return keep(change.apply(new SpringApplicationBuilder(Application.class))
                .web(WebApplicationType.NONE)
                .registerShutdownHook(false)
                .properties(
                        "spring.main.banner-mode=off", "zk.connect-string=" + address(), "zk.connection-timeout=10s")
                .properties(properties)
                .run());
    }

    /** A client with no login, chroot or namespace. */
    public CuratorFramework outsider() {
        if (outsider == null) {
            outsider = client(builder -> builder);
        }
        return outsider;
    }

    public CuratorFramework client(UnaryOperator<CuratorFrameworkFactory.Builder> change) {
        CuratorFramework client = keep(change.apply(CuratorFrameworkFactory.builder()
                        .connectString(address())
                        .ensembleTracker(false)
                        .retryPolicy(new RetryOneTime(100)))
                .build());
        client.start();
        try {
            assertThat(client.blockUntilConnected(30, TimeUnit.SECONDS)).isTrue();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return client;
    }

    /** Makes the server tell clients its own address, as the servers of an ensemble do. */
    void publishOwnAddress() throws Exception {
        Properties members = new Properties();
        members.setProperty("server.1", "127.0.0.1:2888:3888:participant;" + address());
        ((ZooKeeperServer) ReflectionTestUtils.getField(server, "server"))
                .getZKDatabase()
                .initConfigInZKDatabase(new QuorumMaj(members));
    }

    /** The bytes of all replies that the servers in this JVM have sent. */
    public long bytesSent() {
        return ServerMetrics.getMetrics().RESPONSE_BYTES.get();
    }

    /** Empty for a missing node. */
    public List<String> children(String path) throws Exception {
        try {
            return outsider().getChildren().forPath(path);
        } catch (KeeperException.NoNodeException e) {
            return List.of();
        }
    }

    /** Closes {@code resource} when the test ends, before what was started earlier. */
    public <T extends AutoCloseable> T keep(T resource) {
        started.push(resource);
        return resource;
    }
}
