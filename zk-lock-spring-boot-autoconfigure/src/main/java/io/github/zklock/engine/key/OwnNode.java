package io.github.zklock.engine.key;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import io.github.zklock.engine.format.FencingTokens;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.format.NodeOrigin;
import io.github.zklock.engine.session.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** One of our nodes in a key's queue, and the turn in which it serves local callers. */
final class OwnNode {

    /** {@link KeyMachine} has the table. */
    enum State {
        WANTED,
        CREATING,
        UNSURE,
        FOUND,
        QUEUED,
        WAITING,
        HOLDING,
        STRANDED,
        LEAVING,
        GONE
    }

    /** After this long a node admits nobody new, so that other instances get their turn. */
    private static final long TURN = TimeUnit.MILLISECONDS.toNanos(12);

    /** A node that lives longer is re-seated and watched. A shorter one learns of its deletion from the release. */
    private static final long MOMENT = TimeUnit.MILLISECONDS.toNanos(100);

    private static final NodeOrigin UNKNOWN = new NodeOrigin(0, 0);

    final LockKind kind;
    final List<Claimant> holders = new ArrayList<>(1);

    /** Set by {@link OwnNodes#move} alone. */
    State state = State.WANTED;

    /** Its name without the sequence number; empty until it is sent. */
    String stem = "";

    /** Empty until ZooKeeper has told it. */
    String name = "";

    NodeOrigin origin = UNKNOWN;
    List<ACL> acl = List.of();
    long sentAt;

    /** Whether it has lived for more than a moment, or through a reconnect. */
    boolean lasting;

    /** Whether a restarted server may leave it out of listings, which re-seating rules out. */
    boolean mayBeHidden = true;

    /** Whether we may have caused its end ourselves, so that finding it gone proves nothing. */
    boolean maybeDeleted;

    /** The holder whose release waits for the deletion, and who is told if that finds the node gone. */
    @Nullable
    Claimant lastHolder;

    private Lease.@Nullable Term term;
    private long turnBeganAt;
    private int grants;

    OwnNode(LockKind kind) {
        this.kind = kind;
    }

    boolean isExhausted() {
        return LockNode.isExhausted(name.substring(stem.length()));
    }

    /** True once, when it has lived for more than a moment. */
    boolean becomesLasting(long now) {
        boolean becomes = !lasting && state != State.WANTED && now - sentAt > MOMENT;
        lasting |= becomes;
        return becomes;
    }

    boolean hasPlace() {
        return state == State.QUEUED || state == State.WAITING || state == State.HOLDING;
    }

    boolean needsReseating() {
        return lasting && mayBeHidden && hasPlace();
    }

    boolean admits(LockKind wanted, long now) {
        if (!kind.equals(wanted) || (!holders.isEmpty() && kind.mode() != LockMode.READ)) {
            return false;
        }
        return term == null || (grants < FencingTokens.PER_NODE && now - turnBeganAt < TURN && term.isValid(now));
    }

    void grant(Claimant claimant, Lease.Term running, long now) {
        if (term == null) {
            term = running;
            turnBeganAt = now;
        }
        lastHolder = null;
        holders.add(claimant);
        claimant.node = this;
        claimant.granted(FencingTokens.of(origin.zxid(), grants++), term, now);
    }

    boolean leaseRanOut(long now) {
        return term != null && !term.isValid(now);
    }

    void loseHolders(String reason) {
        List.copyOf(holders).forEach(holder -> holder.lost(reason));
    }

    /** Lets the waiting release return, because the node is gone or will take too long to go. */
    void letReleaseReturn() {
        if (lastHolder != null) {
            lastHolder.releaseDone();
            lastHolder = null;
        }
    }
}
