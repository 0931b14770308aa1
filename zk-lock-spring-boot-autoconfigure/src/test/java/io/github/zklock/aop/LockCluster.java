package io.github.zklock.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.EngineSettings;
import io.github.zklock.engine.KeyPaths;
import io.github.zklock.engine.LockEngine;
import io.github.zklock.template.LockObserver;
import io.github.zklock.template.ZkLockTemplate;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** A real server for a test class, and for each test a root of its own with instances that lock under it. */
public final class LockCluster implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {

    /** An instance of the application, with the requests that it has sent to its engine. */
    public record Member(LockEngine engine, ZkLockTemplate locks, List<LockRequest> requests) {}

    private final AtomicInteger tests = new AtomicInteger();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private TestingServer server;
    private String root;
    private Member here;
    private Member elsewhere;

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        server = new TestingServer();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        root = "/locks" + tests.incrementAndGet();
        here = null;
        elsewhere = null;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    @Override
    public void afterAll(ExtensionContext context) throws Exception {
        server.close();
    }

    public TestingServer server() {
        return server;
    }

    public <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }

    public Member join() {
        LockEngine engine = new LockEngine(
                CuratorFrameworkFactory.builder()
                        .connectString(server.getConnectString())
                        .sessionTimeoutMs(15_000)
                        .connectionTimeoutMs(5_000)
                        .retryPolicy(new RetryOneTime(100))
                        .ensembleTracker(false),
                EngineSettings.of(root));
        // Closing a client mostly waits for its threads, which no later test needs.
        closeLater(() -> new Thread(engine::close).start());
        engine.start();
        engine.ready().orTimeout(30, TimeUnit.SECONDS).join();
        List<LockRequest> requests = new CopyOnWriteArrayList<>();
        LockObserver recorder = request -> {
            requests.add(request);
            return LockObserver.NONE.start(request);
        };
        return new Member(engine, new ZkLockTemplate(engine, Duration.ofSeconds(20), recorder), requests);
    }

    public Member here() {
        if (here == null) {
            here = join();
        }
        return here;
    }

    public Member elsewhere() {
        if (elsewhere == null) {
            elsewhere = join();
        }
        return elsewhere;
    }

    /** A context that is ready for {@code refresh()}. */
    public AnnotationConfigApplicationContext application(Member member, Map<String, Object> properties) {
        AnnotationConfigApplicationContext context = closeLater(new AnnotationConfigApplicationContext());
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", properties));
        context.registerBean(DistributedLockTemplate.class, member::locks);
        context.register(ZkLockAopConfiguration.class);
        return context;
    }

    public AnnotationConfigApplicationContext start(Member member, Class<?>... beans) {
        AnnotationConfigApplicationContext context = application(
                member, Map.of("spring.application.name", "shop", "shop.wait", " 250ms ", "tricky", "#{1+1}#<id>"));
        context.register(beans);
        context.refresh();
        return context;
    }

    /** Starts an application here, and returns the proxy of its first bean. */
    public <T> T bean(Class<T> type, Class<?>... others) {
        AnnotationConfigApplicationContext context =
                start(here(), Stream.concat(Stream.of(type), Stream.of(others)).toArray(Class<?>[]::new));
        return context.getBean(type);
    }

    /** Takes a key on another instance. */
    public HeldLock occupy(String key) {
        return elsewhere().locks().acquireAsync(LockRequest.of(key)).join();
    }

    /** Whether another instance can take the key now. */
    public boolean isFree(String key) {
        Optional<HeldLock> lock = elsewhere().locks().tryAcquire(key, Duration.ZERO);
        lock.ifPresent(HeldLock::close);
        return lock.isPresent();
    }

    public List<String> nodes(String key) throws Exception {
        try {
            return here().engine().client().getChildren().forPath(pathOf(key));
        } catch (KeeperException.NoNodeException e) {
            return List.of();
        }
    }

    public void awaitNodes(String key, int count) {
        eventually(() -> nodes(key).size() == count);
    }

    /** Makes a key's only holder lose it, as an operator would. */
    public void deleteHolder(String key) throws Exception {
        List<String> nodes = nodes(key);
        assertThat(nodes).hasSize(1);
        here().engine().client().delete().forPath(pathOf(key) + "/" + nodes.get(0));
    }

    public static void eventually(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    private String pathOf(String key) {
        return root + "/" + KeyPaths.encode(key);
    }
}
