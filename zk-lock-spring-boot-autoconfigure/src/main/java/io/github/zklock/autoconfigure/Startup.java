package io.github.zklock.autoconfigure;

import io.github.zklock.engine.LockEngine;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.runtime.Threads;
import io.github.zklock.engine.wire.ServerAddresses;
import io.github.zklock.monitor.ZkClusterMonitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.zookeeper.KeeperException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.function.ThrowingConsumer;

/**
 * Waits for the first connection and the first registration, and says what to change when ZooKeeper is absent or
 * refuses. {@code zk.fail-fast=false} excuses only its absence.
 */
final class Startup {

    private static final Logger log = LoggerFactory.getLogger(Startup.class);

    private final ZkProperties properties;
    private final Destination destination;
    private volatile boolean connected;

    Startup(ZkProperties properties, Destination destination) {
        this.properties = properties;
        this.destination = destination;
    }

    /** Starts {@code engine}, which was made from {@code builder}. */
    void connect(LockEngine engine, CuratorFrameworkFactory.Builder builder) {
        ThreadFactory threads = Threads.named("zk-lock-start");
        Executor background = task -> threads.newThread(task).start();
        CompletableFuture<Void> supported = ServerProbe.start(engine, background);
        engine.start();
        CompletableFuture<Void> usable = CompletableFuture.allOf(supported, engine.ready())
                .thenRunAsync(() -> settleIn(engine, builder), background);
        for (CompletableFuture<Void> step : List.of(supported, engine.ready())) {
            var unused = step.exceptionally(refusal -> {
                usable.completeExceptionally(refusal);
                return null;
            });
        }
        await(usable, properties.lock().root());
    }

    void register(ZkClusterMonitor monitor) {
        CompletableFuture<Void> registered = monitor.start();
        if (connected) {
            await(registered, properties.monitor().root());
        }
    }

    /** For a root that only some applications use. While ZooKeeper has not answered yet, it does nothing. */
    void protect(LockEngine engine, String path) {
        if (connected && engine.status().connected()) {
            forEach(List.of(root(engine, path)), OpenRoot::close);
        }
    }

    private void settleIn(LockEngine engine, CuratorFrameworkFactory.Builder builder) {
        List<OpenRoot> roots = new ArrayList<>();
        roots.add(root(engine, properties.lock().root()));
        if (properties.monitor().enabled()) {
            roots.add(root(engine, properties.monitor().root()));
        }
        forEach(roots, OpenRoot::refuseIfInUse);
        forEach(roots, OpenRoot::close);
        connected = true;
        long granted = engine.status().sessionTimeout().toMillis();
        log.info("Connected to ZooKeeper at {}", destination.address());
        if (granted != builder.getSessionTimeoutMs()) {
            log.warn(
                    "ZooKeeper granted a session timeout of {}ms, not the {}ms of zk.session-timeout. Locks go by the"
                            + " granted one. The servers' minSessionTimeout and maxSessionTimeout bound it.",
                    granted,
                    builder.getSessionTimeoutMs());
        }
    }

    private OpenRoot root(LockEngine engine, String path) {
        return new OpenRoot(engine.client(), path, engine.aclFor(path), destination.fullPath(path));
    }

    private void forEach(List<OpenRoot> roots, ThrowingConsumer<OpenRoot> step) {
        for (OpenRoot root : roots) {
            try {
                step.acceptWithException(root);
            } catch (Exception e) {
                throw explain(e, root.path());
            }
        }
    }

    private void await(CompletableFuture<Void> step, String root) {
        Duration patience = properties.failFast() ? patience() : properties.connectionTimeout();
        try {
            step.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw explain(e, root);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for ZooKeeper.", e);
        } catch (TimeoutException e) {
            String problem = "ZooKeeper at " + destination.address() + " did not answer within "
                    + Text.duration(patience) + ": " + ServerDiagnosis.describe(destination.address()) + ".";
            if (properties.failFast()) {
                throw new ZkStartupException(
                        problem,
                        "Start ZooKeeper, or correct zk.connect-string. To start while it is down and join later, set"
                                + " zk.fail-fast=false.");
            }
            log.warn("{} Starting without it; locks are unavailable until it answers.", problem);
            var unused = step.exceptionally(late -> {
                boolean shutDown = NestedExceptionUtils.getMostSpecificCause(late) instanceof CancellationException;
                if (!shutDown) {
                    log.error(explain(late, root).getMessage());
                }
                return null;
            });
        }
    }

    /**
     * Time for a second attempt, and for the client to give up on a silent minority of the servers: it grants each an
     * equal share of the session timeout.
     */
    private Duration patience() {
        int servers = new ServerAddresses(destination.address().servers()).size();
        return properties
                .connectionTimeout()
                .multipliedBy(2)
                .plus(properties.sessionTimeout().dividedBy(servers).multipliedBy(servers / 2));
    }

    private ZkStartupException explain(Throwable failure, String root) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ZkStartupException explained) {
                return explained;
            }
            if (cause instanceof KeeperException refusal) {
                return explain(refusal, root);
            }
        }
        return new ZkStartupException(
                "Connecting to ZooKeeper at " + destination.address() + " failed: "
                        + NestedExceptionUtils.getMostSpecificCause(failure) + ".",
                "Check the zk.* properties and any ZkClientCustomizer.",
                failure);
    }

    private ZkStartupException explain(KeeperException refusal, String root) {
        String server = "ZooKeeper at " + destination.address();
        String path = Text.quote(destination.fullPath(root));
        String user = properties.auth().username();
        return switch (refusal.code()) {
            case UNIMPLEMENTED ->
                new ZkStartupException(
                        server + " is older than 3.6, the oldest version that zk-lock works with.",
                        "Upgrade the servers to ZooKeeper 3.6 or later.",
                        refusal);
            case NOAUTH ->
                new ZkStartupException(
                        server + " denies " + (user != null ? "the user " + Text.quote(user) : "this client")
                                + " access to " + path + ".",
                        (user != null ? "Check" : "Set") + " zk.auth.username and zk.auth.password: a wrong password"
                                + " counts as another user. Or grant access in the ACL of that node and, while it does"
                                + " not exist, of its parent.",
                        refusal);
            case AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH ->
                new ZkStartupException(
                        server + " rejected the login, or demands one that this client did not give.",
                        "For SASL, check the Client section of the file that java.security.auth.login.config names."
                                + " For digest, check zk.auth.username and zk.auth.password.",
                        refusal);
            case EPHEMERALONLOCALSESSION ->
                new ZkStartupException(
                        server + " gave this client a local session, which cannot own ephemeral nodes.",
                        "Set localSessionsUpgradingEnabled=true, or localSessionsEnabled=false, on the servers.",
                        refusal);
            default ->
                new ZkStartupException(
                        server + " failed to prepare " + path + ": " + refusal.getMessage() + ".",
                        "Check that node and the servers' logs.",
                        refusal);
        };
    }
}
