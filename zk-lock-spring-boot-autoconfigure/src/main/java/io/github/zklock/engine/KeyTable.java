package io.github.zklock.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.zklock.engine.call.LocalClaim;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** The keys that are in use, and what they share. A key stays here for as long as it has a caller, node or watch. */
final class KeyTable {

    /** Closing a session deletes its nodes in one transaction, and one over 1 MB can break the ensemble. */
    static final int MAX_SESSION_BYTES = 512 * 1024;

    private static final long SLOW_TICK = TimeUnit.MILLISECONDS.toNanos(200);

    private final Map<String, KeyQueue> queues = new HashMap<>();
    private final ArrayDeque<KeyQueue> touched = new ArrayDeque<>();
    private final DeadlockDetector deadlocks = new DeadlockDetector();
    private final KeyGuess guess = new KeyGuess();
    private final StateLock lock;
    private final Workers workers;
    private final Connector connector;
    private final Sweeper sweeper;
    private final String root;
    private final int chrootBytes;
    private volatile byte[] ownerData = {};
    private volatile Session session;
    private GroupCommit commit;
    private int sessionBytes;
    private long lastSlowTick = System.nanoTime();
    private Failures.@Nullable Failure refusal;
    private boolean stopping;

    KeyTable(StateLock lock, Workers workers, Connector connector, EngineSettings settings) {
        this.lock = lock;
        this.workers = workers;
        this.connector = connector;
        this.sweeper = new Sweeper(settings.sweepAfter().toNanos());
        this.root = connector.withNamespace(settings.root());
        this.chrootBytes = connector.chroot().getBytes(UTF_8).length;
        // Until the client starts, callers wait on a session that never connects.
        this.session = new Session(lock, connector.requestedSessionTimeoutNanos());
        this.commit = new GroupCommit(session);
    }

    StateLock lock() {
        return lock;
    }

    Session session() {
        return session;
    }

    Sweeper sweeper() {
        return sweeper;
    }

    KeyGuess guess() {
        return guess;
    }

    DeadlockDetector deadlocks() {
        return deadlocks;
    }

    String root() {
        return root;
    }

    int chrootBytes() {
        return chrootBytes;
    }

    String connectString() {
        return connector.connectString();
    }

    long connectionTimeout() {
        return connector.connectionTimeoutNanos();
    }

    List<ACL> aclFor(String path) {
        return connector.aclFor(path);
    }

    byte[] ownerData() {
        return ownerData;
    }

    void ownerData(byte[] ownerData) {
        this.ownerData = ownerData;
    }

    boolean isStopping() {
        return stopping;
    }

    /** Why a new call must fail at once, if it must. */
    Failures.@Nullable Failure refusal() {
        return refusal == null && stopping && !session.isReady() ? Failures.shuttingDown() : refusal;
    }

    /** Fails every waiter and every new call, or with {@code null} lets calls in again. */
    void refuse(Failures.@Nullable Failure failure) {
        refusal = failure;
        if (failure != null) {
            allQueues().forEach(queue -> queue.failWaiters(failure));
        }
    }

    void stopWaiting() {
        stopping = true;
        allQueues().forEach(queue -> List.copyOf(queue.waiters()).forEach(ticket -> ticket.acquisition.stopWaiting()));
    }

    void runOnWorker(Runnable action) {
        lock.afterUnlock(() -> workers.execute(action));
    }

    KeyQueue queueOf(String key) {
        return queues.computeIfAbsent(key, absent -> new KeyQueue(absent, this));
    }

    void schedule(KeyQueue queue) {
        touched.add(queue);
    }

    void submit(GroupCommit.Write write) {
        commit.submit(write);
    }

    void evict(KeyQueue queue, long now) {
        // A late watch may touch a queue that is already gone.
        if (queues.remove(queue.key, queue)) {
            queue.exchange().close(now);
        }
    }

    boolean reserve(int bytes, boolean evenBeyondLimit) {
        boolean fits = evenBeyondLimit || sessionBytes + bytes <= MAX_SESSION_BYTES;
        if (fits) {
            sessionBytes += bytes;
        }
        return fits;
    }

    void free(int bytes) {
        sessionBytes -= bytes;
    }

    /** Advances every touched key, then sends what they asked for, together. */
    void settle() {
        do {
            while (!touched.isEmpty()) {
                touched.remove().advance();
            }
            commit.flush();
        } while (!touched.isEmpty());
        if (sweeper.isFull()) {
            sweeper.sweep(session, System.nanoTime());
        }
    }

    void tick(long now) {
        boolean slow = now - lastSlowTick >= SLOW_TICK;
        allQueues().forEach(queue -> queue.exchange().tick(now, slow));
        if (slow) {
            lastSlowTick = now;
            sweeper.sweep(session, now);
            do {
                settle();
            } while (deadlocks.breakOneCycle());
        }
    }

    void sessionOpened(Session opened) {
        session.end("the ZooKeeper session was replaced");
        session = opened;
        commit = new GroupCommit(opened);
        allQueues().forEach(KeyQueue::renewNodes);
    }

    void sessionChanged() {
        for (KeyQueue queue : allQueues()) {
            if (session.phase() == Session.Phase.ENDED) {
                queue.exchange().sessionEnded(session.endReason());
            }
            queue.touch();
        }
        if (session.phase() == Session.Phase.ENDED) {
            commit = new GroupCommit(session);
        }
    }

    List<LocalClaim> claims(String prefix, int limit) {
        long now = System.nanoTime();
        List<KeyQueue> matching = queues.values().stream()
                .filter(queue -> queue.key.startsWith(prefix))
                .toList();
        return Stream.concat(
                        matching.stream().flatMap(queue -> queue.holders().stream()),
                        matching.stream().flatMap(queue -> queue.waiters().stream()))
                .limit(limit)
                .map(ticket -> ticket.describe(now))
                .toList();
    }

    /** A copy, because whatever is done to one queue may add another. */
    private List<KeyQueue> allQueues() {
        return new ArrayList<>(queues.values());
    }
}
