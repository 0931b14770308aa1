package io.github.zklock.engine;

import io.github.zklock.LockKind;
import io.github.zklock.engine.format.QueueOrder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * This instance's callers for one key, first come first served. They share its nodes, so the key passes from one to the
 * next with no request. It outlives a session; its {@link KeyExchange} does not.
 */
final class KeyQueue {

    /** A key that changes hands this fast reaches a new waiter sooner than that waiter could sleep and be woken. */
    private static final long BRISK = TimeUnit.MICROSECONDS.toNanos(20);

    private static final int LONGEST_BRISK_QUEUE = 32;

    final String key;

    private final KeyTable table;
    private final Set<Ticket> waiters = new LinkedHashSet<>(4);

    /** Waiters who have not yet heard that they must wait for somebody else. */
    private final List<Ticket> hopeful = new ArrayList<>(1);

    private KeyExchange exchange;
    private KeyNodes nodes;
    private boolean touched;
    private long lastServedAt;
    private long servedBeforeAt;

    KeyQueue(String key, KeyTable table) {
        this.key = key;
        this.table = table;
        this.exchange = new KeyExchange(this, table);
        this.nodes = exchange.nodes;
    }

    KeyExchange exchange() {
        return exchange;
    }

    Set<Ticket> waiters() {
        return waiters;
    }

    List<Ticket> holders() {
        return nodes.holding.stream().flatMap(node -> node.holders.stream()).toList();
    }

    boolean movesBriskly(long now) {
        return waiters.size() <= LONGEST_BRISK_QUEUE && Math.abs(now - servedBeforeAt) < 2 * BRISK;
    }

    void add(Ticket ticket) {
        waiters.add(ticket);
        hopeful.add(ticket);
        touch();
    }

    /** Takes a waiter or a holder out. */
    void remove(Ticket ticket) {
        OwnNode node = ticket.node();
        if (node == null) {
            waiters.remove(ticket);
            if (hopeful.size() > 2 * waiters.size()) {
                hopeful.removeIf(other -> !other.isWaiting());
            }
            touch();
        } else if (node.holders.remove(ticket) && node.state != OwnNode.State.GONE) {
            touch();
        }
    }

    /** Has {@link #advance} run before the state lock is let go. */
    void touch() {
        if (!touched) {
            touched = true;
            table.schedule(this);
        }
    }

    void advance() {
        touched = false;
        long now = System.nanoTime();
        Ticket next = serve(now);
        for (int i = nodes.holding.size() - 1; i >= 0; i--) {
            OwnNode node = nodes.holding.get(i);
            if (node.holders.isEmpty() && (next == null || !node.admits(next.kind(), now))) {
                nodes.retire(node);
            }
        }
        if (next == null) {
            hopeful.clear();
        } else if (!hopeful.isEmpty() && isBusyFor(next.kind())) {
            Ticket[] told = hopeful.toArray(Ticket[]::new);
            hopeful.clear();
            for (Ticket ticket : told) {
                ticket.foundBusy();
            }
        }
        if (touched) {
            // Somebody left on the news, so what to ask of ZooKeeper is open again.
            return;
        }
        if (!nodes.contendAs(next != null && needsNode(next.kind(), now) ? next.kind() : null) && next != null) {
            next.fail(Failures.tooManyNodes());
            return;
        }
        exchange.proceed();
        if (next == null && exchange.isIdle()) {
            table.evict(this, now);
        }
    }

    void failWaiters(Failures.Failure failure) {
        List.copyOf(waiters).forEach(ticket -> ticket.fail(failure));
    }

    /** Starts afresh on a new session. The waiters keep their order. */
    void renewNodes() {
        exchange.close(System.nanoTime());
        exchange = new KeyExchange(this, table);
        nodes = exchange.nodes;
        touch();
    }

    /** Who is in the way, for the message of a timeout. */
    String describeHolders(long now) {
        for (OwnNode node : nodes.holding) {
            if (!node.holders.isEmpty()) {
                return Failures.describeLocalHolder(node.holders.get(0).describe(now), waiters.size());
            }
        }
        return exchange.describeOthers();
    }

    /** Grants the key to as many as our nodes admit, and returns the first who must still wait. */
    private @Nullable Ticket serve(long now) {
        while (!waiters.isEmpty()) {
            Ticket next = waiters.iterator().next();
            OwnNode node = admitting(next.kind(), now);
            Lease.Term term = node == null ? null : table.session().term(now);
            if (node == null || term == null) {
                return next;
            }
            if (now != lastServedAt) {
                servedBeforeAt = lastServedAt;
                lastServedAt = now;
            }
            waiters.remove(next);
            node.grant(next, term, now);
        }
        return null;
    }

    private @Nullable OwnNode admitting(LockKind kind, long now) {
        for (OwnNode node : nodes.holding) {
            if (node.admits(kind, now)) {
                return node;
            }
        }
        return null;
    }

    private boolean isBusyFor(LockKind kind) {
        for (OwnNode node : nodes.holding) {
            if (!node.holders.isEmpty() && !QueueOrder.share(node.kind, kind)) {
                return true;
            }
        }
        return hasAllPermits(kind) || exchange.isBehindOthers();
    }

    /** No new node is needed while one of ours only waits for the lease, or will be handed over or requeued. */
    private boolean needsNode(LockKind kind, long now) {
        boolean heldExclusively =
                !nodes.holding.isEmpty() && nodes.holding.get(0).kind.isExclusive();
        return !heldExclusively && !hasAllPermits(kind) && admitting(kind, now) == null;
    }

    private boolean hasAllPermits(LockKind kind) {
        return kind.permits() > 1
                && nodes.holding.size() >= kind.permits()
                && nodes.holding.stream().allMatch(node -> node.kind.equals(kind) && !node.holders.isEmpty());
    }
}
