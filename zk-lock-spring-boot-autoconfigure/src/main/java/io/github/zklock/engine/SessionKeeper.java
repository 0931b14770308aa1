package io.github.zklock.engine;

import io.github.zklock.LockUnavailableException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one session after another, drives the clock, and tells the keys and the application how things stand. */
final class SessionKeeper {

    private static final Logger log = LoggerFactory.getLogger(SessionKeeper.class);
    private static final long LONGEST_TICK = TimeUnit.MILLISECONDS.toNanos(50);

    final CompletableFuture<Void> ready = new CompletableFuture<>();

    private final StateLock lock;
    private final Workers workers;
    private final Connector connector;
    private final KeyTable table;
    private @Nullable Heartbeat heartbeat;
    private volatile @Nullable String refusal;
    private boolean closed;

    SessionKeeper(StateLock lock, Workers workers, Connector connector, KeyTable table) {
        this.lock = lock;
        this.workers = workers;
        this.connector = connector;
        this.table = table;
    }

    EngineStatus status() {
        Session session = table.session();
        return new EngineStatus(
                session.isReady(),
                session.term(System.nanoTime()) != null,
                session.id(),
                Duration.ofNanos(session.timeout()),
                refusal);
    }

    void sessionOpened(Session session) {
        if (closed) {
            session.end("the application has shut down");
            return;
        }
        table.sessionOpened(session);
        heartbeat = new Heartbeat(session, connector, lock, workers, table.root(), this::refused);
        session.onChange(() -> sessionChanged(session));
    }

    /** Runs often enough that a holder hears of its loss within the lease's margin of T/20. */
    void tick() {
        workers.later(Math.min(LONGEST_TICK, table.session().timeout() / 50), this::tick);
        lock.run(() -> {
            long now = System.nanoTime();
            if (heartbeat != null) {
                heartbeat.tick(now);
            }
            table.tick(now);
        });
    }

    /** False when it was closed already. */
    boolean close() {
        if (closed) {
            return false;
        }
        closed = true;
        table.refuse(Failures.shuttingDown());
        table.session().end("the application has shut down");
        return true;
    }

    private void sessionChanged(Session session) {
        table.sessionChanged();
        if (session.isReady()) {
            refusal = null;
            table.refuse(null);
            if (!ready.isDone()) {
                table.runOnWorker(() -> ready.complete(null));
            }
        } else if (session.phase() == Session.Phase.SETTLING && heartbeat != null) {
            heartbeat.tick(System.nanoTime());
        } else if (session.phase() == Session.Phase.ENDED && session.loginFailed()) {
            refused(new KeeperException.AuthFailedException());
            // A handle whose login failed is dead, and Curator does not replace it.
            workers.later(session.timeout(), () -> workers.execute(() -> replace(session)));
        }
    }

    private void refused(KeeperException cause) {
        String reason = Failures.describe(cause);
        if (!reason.equals(refusal) && ready.isDone()) {
            log.error("Locks are unavailable: {}.", reason);
        }
        refusal = reason;
        table.refuse(Failures.refused(cause));
        table.runOnWorker(() -> ready.completeExceptionally(new LockUnavailableException("", reason + ".", cause)));
    }

    private void replace(Session dead) {
        try {
            if (lock.call(() -> !closed && dead.equals(table.session()))) {
                connector.client().getZookeeperClient().reset();
            }
        } catch (Exception e) {
            log.error("Could not start a new ZooKeeper session", e);
        }
    }
}
