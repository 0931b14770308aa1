package io.github.zklock.engine;

import io.github.zklock.Instance;
import io.github.zklock.LockException;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.call.CallerThread;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.call.LocalClaim;
import io.github.zklock.engine.format.InstanceData;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.zookeeper.data.ACL;

/**
 * Locks on one ZooKeeper ensemble. Engines share nothing, so several can run side by side.
 *
 * <p>A call is an {@link Acquisition}, which puts a {@link Ticket} in the {@link KeyQueue} of each of its keys. The
 * queue's {@link KeyExchange} joins the cluster's queue for that key, through {@link GroupCommit} and the {@link Session}.
 *
 * <p>The invariants:
 *
 * <ul>
 *   <li>All state is guarded by one {@link StateLock}. Whoever brings news, be it a caller, a reply or the timer,
 *       records it and advances the keys that it touched. There is no engine thread to hand work to.
 *   <li>A key is granted only under a node that ZooKeeper has shown to be at the front, and only while the {@link
 *       Lease} runs. A grant is lost for good when that term of the lease ends.
 *   <li>Callers wait on the engine's own state, never inside the client, so deadlines hold with no connection.
 *   <li>A node belongs to the engine, not to a caller. It is deleted once nobody wants it, for as long as its session
 *       lives.
 *   <li>Users' code runs on their own threads or on {@link Workers}, never on ZooKeeper's. The one exception is
 *       their ACL provider, which runs under the lock, on any thread.
 * </ul>
 */
public final class LockEngine implements AutoCloseable {

    /** The name of the application's engine. It is no candidate for injection by type alone. */
    public static final String BEAN = "zkLockEngine";

    /** For how long a caller in a brisk queue stays runnable before it sleeps like any other. */
    private static final long LONGEST_YIELDING = TimeUnit.MICROSECONDS.toNanos(200);

    private final StateLock lock = new StateLock();
    private final Workers workers = new Workers();
    private final String root;
    private final Connector connector;
    private final KeyTable table;
    private final SessionKeeper keeper;

    /** Builds the client. The builder is the engine's from now on. */
    public LockEngine(CuratorFrameworkFactory.Builder builder, EngineSettings settings) {
        this.root = settings.root();
        this.connector = new Connector(builder, lock, this::sessionOpened);
        this.table = new KeyTable(lock, workers, connector, settings);
        this.keeper = new SessionKeeper(lock, workers, connector, table);
        lock.settleWith(table::settle);
    }

    /** Starts to connect, and returns at once. */
    public void start() {
        connector.client().start();
        keeper.tick();
    }

    /** Completes when locks first work, or fails when ZooKeeper refuses us. It has no timeout. */
    public CompletableFuture<Void> ready() {
        return keeper.ready.copy();
    }

    /** The client whose session the locks live on. */
    public CuratorFramework client() {
        return connector.client();
    }

    /** An unstarted client with the same settings, for requests that must not put the locks' connection at risk. */
    public CuratorFramework newSideClient() {
        return connector.newSideClient();
    }

    /** The parent of all keys, below the client's namespace. */
    public String root() {
        return root;
    }

    /** The ACL that a new node gets at {@code path}, below the client's namespace. */
    public List<ACL> aclFor(String path) {
        return connector.aclFor(connector.withNamespace(path));
    }

    /** Sets what new nodes tell operators about this instance. */
    public void describeOwner(Instance self) {
        table.ownerData(InstanceData.encode(self));
    }

    /** The connection's state, with no request and no lock. */
    public EngineStatus status() {
        return keeper.status();
    }

    /** At most {@code limit} of this instance's callers on keys that start with {@code prefix}, holders first. */
    public List<LocalClaim> localClaims(String prefix, int limit) {
        return lock.call(() -> table.claims(prefix, limit));
    }

    /** Waits for all of {@code claims}, which are sorted by key. An interrupt that does not end the wait is kept. */
    @SuppressWarnings("ThreadPriorityCheck") // Yielding only saves time; nothing depends on it.
    public List<Grant> acquire(
            List<LockRequest.Claim> claims, Duration waitFor, CallerThread owner, boolean interruptible)
            throws InterruptedException {
        Acquisition call = new Acquisition(table, claims, waitFor, owner, () -> LockSupport.unpark(owner.thread));
        if (lock.call(call::start)) {
            while (!call.isDone() && System.nanoTime() - call.startedAt < LONGEST_YIELDING) {
                Thread.yield();
            }
        }
        long deadline = call.deadline();
        boolean interrupted = false;
        while (!call.isDone()) {
            long now = System.nanoTime();
            if (deadline - now <= 0) {
                deadline = now + lock.call(() -> call.expire(now));
            } else {
                LockSupport.parkNanos(this, deadline - now);
            }
            interrupted |= Thread.interrupted();
            if (interrupted && interruptible) {
                lock.run(call::abandon);
                throw new InterruptedException();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        LockException failure = call.failure();
        if (failure != null) {
            throw failure;
        }
        return call.grants();
    }

    /**
     * Waits with no thread, and then calls one of the two consumers on a worker.
     *
     * @return cancels the wait; if it comes in time, neither consumer is called
     */
    public Runnable acquireAsync(
            List<LockRequest.Claim> claims,
            Duration waitFor,
            Consumer<List<Grant>> granted,
            Consumer<LockException> failed) {
        return new AsyncAcquisition(table, workers, claims, waitFor, granted, failed).start();
    }

    /** Releases, and waits for ZooKeeper as long as the connection timeout. An interrupt is kept, not obeyed. */
    public void release(List<Grant> grants) {
        Release release = lock.call(() -> Release.of(grants, table));
        if (release != null) {
            release.await(table.connectionTimeout());
        }
    }

    /** Like {@link #release}, but calls {@code then} instead of waiting: at once, or later on a worker. */
    public void releaseAsync(List<Grant> grants, Runnable then) {
        Release release = lock.call(() -> Release.of(grants, table));
        if (release == null) {
            then.run();
        } else {
            release.whenDone(table.connectionTimeout(), workers, then);
        }
    }

    /** Takes a grant from its thread, which deadlock detection then no longer blames for it. */
    public void disown(Grant grant) {
        lock.run(((Ticket) grant)::disown);
    }

    /** Takes a grant from its thread, and releases it after {@code nanos}. */
    public void releaseLater(Grant grant, long nanos) {
        Ticket ticket = (Ticket) grant;
        lock.run(ticket::disown);
        workers.later(nanos, () -> lock.run(ticket::end));
    }

    /** Fails those who wait. Later calls still get a free key, so that running work can finish, but do not wait. */
    public void stopWaiting() {
        lock.run(table::stopWaiting);
    }

    /** Ends every hold and the session. It waits for ZooKeeper no longer than the connection timeout. */
    @Override
    public void close() {
        if (!lock.call(keeper::close)) {
            return;
        }
        FutureTask<Boolean> closing = new FutureTask<>(connector.client()::close, true);
        workers.execute(closing);
        if (!Release.awaitUninterruptibly(closing, table.connectionTimeout())) {
            // The interrupt makes the client drop the connection; the session then ends by its timeout.
            closing.cancel(true);
        }
        workers.shutdown();
    }

    private void sessionOpened(Session session) {
        keeper.sessionOpened(session);
    }
}
