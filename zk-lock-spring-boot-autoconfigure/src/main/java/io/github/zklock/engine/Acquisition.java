package io.github.zklock.engine;

import io.github.zklock.LockException;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.call.CallerThread;
import io.github.zklock.engine.call.Grant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call's way to all of its keys, or none, under one deadline.
 *
 * <p>It asks for many keys at once, so that free ones share a write. As soon as one turns out busy, it gives up all
 * later ones: a waiter keeps only keys that sort before the one it waits for, which rules out a deadlock.
 */
public final class Acquisition {

    /** A shorter wait may be over before a healthy server can answer, so it is let finish its first exchange. */
    private static final long SHORT_WAIT = TimeUnit.SECONDS.toNanos(1);

    /** A server that has owed an answer for this long cannot vouch that the key is still busy. */
    private static final long SUSPICIOUS_SILENCE = TimeUnit.MILLISECONDS.toNanos(500);

    /** As good as forever, yet safe to add to the clock. */
    private static final long LONGEST_WAIT = Long.MAX_VALUE / 4;

    final long startedAt = System.nanoTime();
    final @Nullable CallerThread owner;

    private final KeyTable table;
    private final List<LockRequest.Claim> claims;
    private final long waitFor;
    private final Runnable onDone;
    private final List<Ticket> tickets;

    /** How many of the first tickets are granted. */
    private int held;

    /** How many keys to ask for at once. It shrinks under contention, where most would be given up again. */
    private int window;

    private boolean startedConnected;
    private boolean overdue;
    private @Nullable Ticket lastBusy;
    private volatile boolean done;
    private Failures.@Nullable Failure failure;
    private String failedKey = "";

    /** {@code onDone} runs once, outside the state lock, and must not block. */
    Acquisition(
            KeyTable table,
            List<LockRequest.Claim> claims,
            Duration waitFor,
            @Nullable CallerThread owner,
            Runnable onDone) {
        this.table = table;
        this.claims = claims;
        this.waitFor = Math.min(TimeUnit.NANOSECONDS.convert(waitFor), LONGEST_WAIT);
        this.owner = owner;
        this.onDone = onDone;
        this.tickets = new ArrayList<>(claims.size());
        this.window = claims.size();
    }

    long deadline() {
        return startedAt + waitFor;
    }

    boolean isDone() {
        return done;
    }

    /** The outcome, once done. The exception is made here so that it has the caller's stack. */
    @Nullable
    LockException failure() {
        return failure == null ? null : failure.forKey(failedKey);
    }

    List<Grant> grants() {
        return Collections.unmodifiableList(tickets);
    }

    /** The ticket that it waits for. */
    Ticket awaited() {
        return tickets.get(held);
    }

    /** Whether it would give up {@code ticket} rather than wait with it. */
    boolean mayGiveUp(Ticket ticket) {
        return !done && ticket.index > held;
    }

    /** Returns whether the grant is likely to come within microseconds. */
    boolean start() {
        startedConnected = table.session().isConnected();
        overdue = waitFor == 0;
        Failures.Failure refusal = table.refusal();
        if (refusal != null) {
            fail(claims.get(0).key(), refusal);
            return false;
        }
        if (owner != null) {
            owner.waitingFor = this;
        }
        askForMore();
        return awaited().queue.movesBriskly(startedAt);
    }

    /** Called at the deadline. Returns how much longer to wait before calling it again, unless that ended it. */
    long expire(long now) {
        if (done) {
            return 0;
        }
        overdue = true;
        long grace = startedAt + table.connectionTimeout() - now;
        if (lastBusy == null
                && waitFor < SHORT_WAIT
                && startedConnected
                && table.session().isConnected()
                && grace > 0) {
            return grace;
        }
        timeOut(now);
        return 0;
    }

    /** The caller has left. What it was granted meanwhile is passed on. */
    void abandon() {
        tickets.forEach(Ticket::end);
        if (!done) {
            finish();
        }
    }

    void stopWaiting() {
        if (!done && (lastBusy != null || !table.session().isReady())) {
            fail(awaited().key(), Failures.shuttingDown());
        }
    }

    void granted() {
        while (held < tickets.size() && tickets.get(held).isGranted()) {
            held++;
        }
        if (held < tickets.size()) {
            return;
        }
        if (held < claims.size()) {
            window = Math.min(claims.size(), 2 * window);
            askForMore();
            return;
        }
        // The last grant has just checked the lease; the earlier ones may be from a term that has since ended.
        for (int i = 0; claims.size() > 1 && i < held; i++) {
            if (tickets.get(i).loss() != null) {
                lost(tickets.get(i));
                return;
            }
        }
        finish();
    }

    void foundBusy(Ticket ticket) {
        lastBusy = ticket;
        if (overdue) {
            timeOut(System.nanoTime());
        } else if (table.isStopping()) {
            stopWaiting();
        } else {
            giveUpFrom(ticket.index + 1);
            window = Math.max(1, window / 4);
            if (owner != null && owner.keysHeld > 0) {
                table.deadlocks().suspect(this);
            }
        }
    }

    /** A key that is lost before the caller has them all is simply asked for again. */
    void lost(Ticket ticket) {
        if (!done && ticket.isGranted()) {
            giveUpFrom(ticket.index);
            if (held == tickets.size()) {
                askForMore();
            }
        }
    }

    void fail(String key, Failures.Failure cause) {
        failedKey = key;
        failure = cause;
        abandon();
    }

    private void timeOut(long now) {
        Session session = table.session();
        Duration waited = Duration.ofNanos(waitFor);
        boolean answering = session.isReady() && session.term(now) != null && session.silence(now) < SUSPICIOUS_SILENCE;
        if (lastBusy != null && answering) {
            fail(lastBusy.key(), Failures.busy(waited, lastBusy.queue.describeHolders(now)));
        } else {
            fail(awaited().key(), Failures.unreachable(waited, table.connectString(), session.isConnected()));
        }
    }

    private void askForMore() {
        int end = Math.min(claims.size(), tickets.size() + window);
        for (int i = tickets.size(); i < end; i++) {
            Ticket ticket = new Ticket(claims.get(i), i, this, table);
            tickets.add(ticket);
            ticket.queue.add(ticket);
        }
    }

    private void giveUpFrom(int index) {
        while (tickets.size() > index) {
            tickets.remove(tickets.size() - 1).end();
        }
        held = Math.min(held, index);
    }

    private void finish() {
        if (owner != null) {
            owner.waitingFor = null;
        }
        done = true;
        table.lock().afterUnlock(onDone);
    }
}
