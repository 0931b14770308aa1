package io.github.zklock.monitor;

import io.github.zklock.ClusterMonitor;
import io.github.zklock.Instance;
import io.github.zklock.engine.LockEngine;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.runtime.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.cache.CuratorCacheListener;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this instance registered and the roster current, on the locks' session. Registering and publishing have a
 * thread each, so a listener that blocks delays only later events.
 */
public final class ZkClusterMonitor implements ClusterMonitor, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(ZkClusterMonitor.class);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    private final ScheduledThreadPoolExecutor registrar = thread("zk-lock-monitor");
    private final ScheduledThreadPoolExecutor publisher = thread("zk-lock-monitor-events");
    private final AtomicBoolean checkQueued = new AtomicBoolean();
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    /** Events wait for it, or a listener would take an older instance on this host for {@link #self()}. */
    private final CountDownLatch firstAttempt = new CountDownLatch(1);

    private final LockEngine engine;
    private final String root;
    private final LocalInstance self;
    private final Consumer<Object> listener;
    private final Registration registration;
    private final Roster roster;
    private final CuratorCache cache;
    private volatile boolean loaded;
    /** Only the registrar uses it. */
    private boolean failing;

    /** Creates a monitor of {@code root} that hands its join and leave events to {@code listener}. */
    public ZkClusterMonitor(LockEngine engine, String root, LocalInstance self, Consumer<Object> listener) {
        this.engine = engine;
        this.root = root;
        this.self = self;
        this.listener = listener;
        this.registration = new Registration(engine.client(), root, self);
        this.roster = new Roster(root, event -> publisher.execute(() -> publish(event)), this::touched);
        this.cache = CuratorCache.builder(engine.client(), root)
                .withStorage(roster)
                .withOptions(CuratorCache.Options.DO_NOT_CLEAR_ON_CLOSE)
                .withExceptionHandler(e -> log.warn("Cannot read a node under {}: {}", Text.quote(root), e.toString()))
                .build();
    }

    /**
     * Registers and watches, as soon as ZooKeeper can be reached.
     *
     * @return completes when {@link #instances()} first lists everybody and this instance; fails when ZooKeeper refuses
     */
    public CompletableFuture<Void> start() {
        cache.listenable()
                .addListener(CuratorCacheListener.builder()
                        .forInitialized(() -> {
                            loaded = true;
                            queueCheck();
                        })
                        .build());
        // Not sooner: the engine makes the chroot, and Curator logs each failed try while ZooKeeper is down.
        var unused = engine.ready().whenCompleteAsync((ok, refusal) -> cache.start(), registrar);
        return ready;
    }

    @Override
    public Instance self() {
        return self.get();
    }

    @Override
    public List<Instance> instances() {
        return roster.instances();
    }

    /** The instance that registered on {@code session}, which its locks share. */
    public Optional<Instance> instanceOf(long session) {
        return roster.instanceOf(session);
    }

    /** Drops all further events, because their listeners are about to be destroyed. */
    public void stopPublishing() {
        publisher.getQueue().clear();
        publisher.shutdown();
    }

    /** Stops watching and registering. The node goes with the session. */
    @Override
    public void close() {
        registrar.shutdownNow();
        publisher.shutdownNow();
        cache.close();
    }

    /** The cache reads the root after each reconnect, so this also covers a new session. */
    private void touched(String path) {
        if (path.equals(root) || registration.mayUse(path)) {
            queueCheck();
        }
    }

    private void queueCheck() {
        if (checkQueued.compareAndSet(false, true)) {
            registrar.execute(this::checkRegistration);
        }
    }

    private void checkRegistration() {
        checkQueued.set(false);
        if (!engine.client().getZookeeperClient().isConnected()) {
            return;
        }
        try {
            if (registration.ensure()
                    && loaded
                    && roster.get(ZKPaths.makePath(root, self().name())).isPresent()) {
                ready.complete(null);
            }
            failing = false;
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } catch (Exception e) {
            failed(e);
        } finally {
            firstAttempt.countDown();
        }
    }

    private void failed(Exception cause) {
        if (cause instanceof KeeperException.NoAuthException) {
            ready.completeExceptionally(cause);
        }
        if (!failing && !registrar.isShutdown()) {
            log.warn("Cannot register under {}, and will keep trying: {}", Text.quote(root), cause.toString());
        }
        failing = true;
        var unused = registrar.schedule(this::queueCheck, RETRY_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void publish(Object event) {
        try {
            firstAttempt.await();
            listener.accept(event);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException | Error e) {
            log.error("A listener failed on {}", Text.quote(event.toString()), e);
        }
    }

    /** Work that arrives after the shutdown is dropped. */
    private static ScheduledThreadPoolExecutor thread(String name) {
        return new ScheduledThreadPoolExecutor(1, Threads.named(name), new ThreadPoolExecutor.DiscardPolicy());
    }
}
