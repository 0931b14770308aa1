package io.github.zklock.engine;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One ZooKeeper session, and the only class that sends requests. They go to this session's handle and are never retried
 * here. Replies run in order under the state lock, and are dropped once the session has ended. One may pass a watch
 * event that came before it.
 */
final class Session {

    private static final Logger log = LoggerFactory.getLogger(Session.class);

    /**
     * How often a reply takes the event thread without need. If that thread is stuck we hear of no deleted node, so the
     * replies must stop too, and the lease with them.
     */
    private static final long EVENT_THREAD_CHECK = TimeUnit.MILLISECONDS.toNanos(100);

    enum Phase {
        /** No server. */
        CONNECTING,
        /** Connected, but earlier writes may still be on their way until a new one has succeeded. */
        SETTLING,
        READY,
        ENDED
    }

    /** A request's outcome. Every transient fault, after which a write's fate is unknown, is {@code CONNECTIONLOSS}. */
    record Reply<T>(Code code, @Nullable T value) {

        boolean isOk() {
            return code == Code.OK;
        }

        boolean isLost() {
            return code == Code.CONNECTIONLOSS;
        }

        T get() {
            return Objects.requireNonNull(value);
        }
    }

    record Listing(List<String> children, Stat stat) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared, never changed.
    record Content(byte @Nullable [] data, Stat stat) {}

    private final StateLock lock;
    private final long nameSeed = UUID.randomUUID().getMostSignificantBits();
    private final String namePrefix = "_c_" + new UUID(nameSeed, 0).toString().substring(0, 19);
    private final Queue<Long> successfulAttempts = new ConcurrentLinkedQueue<>();
    private final AtomicLong answered = new AtomicLong();
    private final long requestedTimeout;
    private Runnable onChange = () -> {};
    private volatile @Nullable Handle handle;
    private volatile @Nullable Lease lease;
    private volatile Phase phase = Phase.CONNECTING;
    private String endReason = "";
    private long namesMade;
    private int interruptions;
    private long sent;
    private long silentSince;
    private long eventThreadCheckedAt = System.nanoTime();

    Session(StateLock lock, long requestedTimeout) {
        this.lock = lock;
        this.requestedTimeout = requestedTimeout;
    }

    void attach(Handle handle) {
        this.handle = handle;
    }

    /** Sets who hears of each new phase and each new term of the lease. */
    void onChange(Runnable onChange) {
        this.onChange = onChange;
    }

    Phase phase() {
        return phase;
    }

    boolean isReady() {
        return phase == Phase.READY;
    }

    boolean isConnected() {
        return phase == Phase.READY || phase == Phase.SETTLING;
    }

    boolean loginFailed() {
        ZooKeeper current = handle;
        return current != null && current.getState() == ZooKeeper.States.AUTH_FAILED;
    }

    String endReason() {
        return endReason;
    }

    long id() {
        ZooKeeper current = handle;
        return current == null || phase == Phase.ENDED ? 0 : current.getSessionId();
    }

    long timeout() {
        Lease current = lease;
        return current == null ? requestedTimeout : current.timeout();
    }

    Lease.@Nullable Term term(long now) {
        Lease current = lease;
        return current == null ? null : current.term(now);
    }

    long sinceLastWrite(long now) {
        return now - Objects.requireNonNull(lease).lastWriteSentAt();
    }

    /** How long the server has owed us an answer without giving any. */
    long silence(long now) {
        return answered.get() == sent ? 0 : now - silentSince;
    }

    /** The start of a node's name that no other node has. All of one session's names start alike. */
    String newNamePrefix() {
        return "_c_" + new UUID(nameSeed, Long.MIN_VALUE | ++namesMade) + "-";
    }

    boolean madeName(String name) {
        return name.startsWith(namePrefix);
    }

    /** Called on the client's send thread; the matching event follows in order with the replies. */
    void attemptSucceeded(long attemptedAt) {
        successfulAttempts.add(attemptedAt);
    }

    void stateChanged(WatchedEvent event) {
        if (event.getType() != Watcher.Event.EventType.None || phase == Phase.ENDED) {
            return;
        }
        switch (event.getState()) {
            case SyncConnected -> connected();
            case Disconnected -> interrupt(Phase.CONNECTING);
            case Expired -> end("the ZooKeeper session expired");
            case AuthFailed -> {
                // The client also reports a login that it gave up on and carries on without.
                if (loginFailed()) {
                    end("ZooKeeper refused the login");
                }
            }
            default -> {}
        }
    }

    /** Holds back all requests until a write shows what became of the earlier ones, and that the root exists. */
    void unsettle() {
        interrupt(phase == Phase.READY ? Phase.SETTLING : phase);
    }

    /** Sends a write that makes the session ready, unless it is interrupted again meanwhile. */
    void barrier(Op op, Consumer<Reply<List<OpResult>>> then) {
        int before = interruptions;
        write(List.of(op), reply -> {
            then.accept(reply);
            if (reply.isOk() && phase == Phase.SETTLING && interruptions == before) {
                enter(Phase.READY);
            }
        });
    }

    void end(String reason) {
        if (phase != Phase.ENDED) {
            if (lease != null) {
                lease.end();
            }
            endReason = reason;
            enter(Phase.ENDED);
        }
    }

    /** Commits {@code ops} together. A refusal's value, where there is one, tells which of them was refused. */
    void write(List<Op> ops, Consumer<Reply<List<OpResult>>> then) {
        Lease current = Objects.requireNonNull(lease);
        Lease.Stamp stamp = current.sending(System.nanoTime());
        Consumer<Reply<List<OpResult>>> renewing = reply -> {
            if (reply.isOk()) {
                renew(current, stamp);
            }
            then.accept(reply);
        };
        sending().commit(ops, inOrder((rc, results) -> answer(codeOf(rc, results), results, renewing)));
    }

    /** Reads several nodes in one request. Each has a result of its own. */
    void readAll(List<Op> ops, Consumer<Reply<List<OpResult>>> then) {
        sending().multi(ops, (rc, path, ctx, results) -> answer(results == null ? rc : 0, results, then), null);
    }

    void list(String path, @Nullable Watcher watcher, Consumer<Reply<Listing>> then) {
        if (watcher == null) {
            sending().list(path, inOrder((rc, listing) -> answer(rc, listing, then)));
            return;
        }
        sending()
                .getChildren(
                        path,
                        watcher,
                        (rc, listed, ctx, children, stat) -> answer(rc, new Listing(children, stat), then),
                        null);
    }

    /** Unlike {@code exists}, this leaves no watch on a missing node. */
    void read(String path, @Nullable Watcher watcher, Consumer<Reply<Content>> then) {
        sending()
                .getData(path, watcher, (rc, read, ctx, data, stat) -> answer(rc, new Content(data, stat), then), null);
    }

    /**
     * Only removing all of a path's watches reaches the server's own list. Removing them locally while the connection
     * drops would make the client swallow its Disconnected event.
     */
    void unwatch(String path) {
        sending()
                .removeAllWatches(
                        path,
                        Watcher.WatcherType.Data,
                        false,
                        (rc, removed, ctx) -> answer(rc, path, reply -> {}),
                        null);
    }

    /** Returns the blocking step that leaves a silent server for another. */
    Runnable leaveServer(long now) {
        silentSince = now;
        ZooKeeper current = Objects.requireNonNull(handle);
        return () -> {
            try {
                current.getTestable().closeSocket();
            } catch (IOException e) {
                log.debug("Could not close the socket to ZooKeeper", e);
            }
            // The client notices the closed socket only when it has something to send.
            current.exists("/", false, (rc, path, ctx, stat) -> {}, null);
        };
    }

    /** The index of the operation that failed a write. */
    static int culprit(Reply<List<OpResult>> refusal) {
        return culprit(Objects.requireNonNullElse(refusal.value(), List.of()));
    }

    private static int culprit(List<OpResult> results) {
        for (int i = 0; i < results.size(); i++) {
            if (results.get(i) instanceof OpResult.ErrorResult error && error.getErr() != Code.OK.intValue()) {
                return i;
            }
        }
        return 0;
    }

    private void connected() {
        Long attemptedAt = successfulAttempts.poll();
        long granted =
                TimeUnit.MILLISECONDS.toNanos(Objects.requireNonNull(handle).getSessionTimeout());
        if (attemptedAt == null || granted <= 0) {
            return;
        }
        if (lease != null && granted >= lease.timeout()) {
            lease.reconnected(attemptedAt);
        } else {
            // A server that grants less than the last one voids what the longer timeout promised.
            if (lease != null) {
                lease.end();
            }
            lease = new Lease(granted, attemptedAt);
        }
        // A request may have waited in the client all through the reconnect; that is not this server's silence.
        silentSince = System.nanoTime();
        interrupt(Phase.SETTLING);
    }

    @SuppressWarnings("ReferenceEquality")
    private void renew(Lease stamped, Lease.Stamp stamp) {
        if (stamped == lease) {
            long now = System.nanoTime();
            Lease.Term before = stamped.term(now);
            stamped.succeeded(stamp, now);
            if (stamped.term(now) != before) {
                onChange.run();
            }
        }
    }

    private void interrupt(Phase next) {
        interruptions++;
        enter(next);
    }

    private void enter(Phase next) {
        if (phase != next) {
            phase = next;
            onChange.run();
        }
    }

    private Handle sending() {
        if (sent++ == answered.get()) {
            silentSince = System.nanoTime();
        }
        return Objects.requireNonNull(handle);
    }

    /** The reply to the latest request may skip the event thread, unless an earlier reply or a reconnect waits there. */
    private <T> Handle.Recipient<T> inOrder(Handle.Callback<T> callback) {
        long now = System.nanoTime();
        if (now - eventThreadCheckedAt > EVENT_THREAD_CHECK) {
            eventThreadCheckedAt = now;
            return new Handle.Recipient<>(() -> false, callback);
        }
        long earlier = sent - 1;
        return new Handle.Recipient<>(() -> answered.get() == earlier && successfulAttempts.isEmpty(), callback);
    }

    private <T> void answer(int rc, @Nullable T value, Consumer<Reply<T>> then) {
        Code code = isTransient(Code.get(rc)) ? Code.CONNECTIONLOSS : Code.get(rc);
        lock.run(() -> {
            answered.incrementAndGet();
            silentSince = System.nanoTime();
            if (phase != Phase.ENDED) {
                if (code == Code.CONNECTIONLOSS) {
                    unsettle();
                }
                then.accept(new Reply<>(code, value));
            }
        });
    }

    private static int codeOf(int rc, @Nullable List<OpResult> results) {
        return results != null && results.get(culprit(results)) instanceof OpResult.ErrorResult error
                ? error.getErr()
                : rc;
    }

    private static boolean isTransient(Code code) {
        return switch (code) {
            case CONNECTIONLOSS,
                    SESSIONEXPIRED,
                    SESSIONMOVED,
                    UNKNOWNSESSION,
                    OPERATIONTIMEOUT,
                    REQUESTTIMEOUT,
                    THROTTLEDOP,
                    NOTREADONLY,
                    AUTHFAILED -> true;
            default -> false;
        };
    }
}
