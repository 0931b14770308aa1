package io.github.zklock.engine;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import io.github.zklock.engine.format.FencingTokens;
import io.github.zklock.engine.format.LockNode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One of this session's nodes in a key's queue, and the turn in which it serves local callers. */
final class OwnNode {

    enum State {
        /** Wanted, and sure not to exist. */
        NEW,
        CREATING,
        /** The reply to its creation was lost. */
        UNSURE,
        /** Seen in a listing after a lost reply; its zxid is still unknown. */
        FOUND,
        /** It exists, and a listing must tell its place. */
        QUEUED,
        WAITING,
        /** It holds the key. */
        FIRST,
        GONE
    }

    /** After this long a node admits nobody new, so that other instances get their turn. */
    private static final long TURN = TimeUnit.MILLISECONDS.toNanos(12);

    /** A node that lives longer is worth a watch; a shorter one learns of its deletion from the release. */
    private static final long MOMENT = TimeUnit.MILLISECONDS.toNanos(100);

    final LockKind kind;

    /** Its name without the sequence number. */
    final String stem;

    final List<Ticket> holders = new ArrayList<>(1);
    private final long wantedAt = System.nanoTime();

    State state = State.NEW;
    String name = "";
    long zxid;
    boolean lasting;

    /** The node that it waited for at the last listing. */
    @Nullable
    LockNode blocker;

    /** Whether an earlier delete of ours may have succeeded, so that finding it gone proves nothing. */
    boolean maybeDeleted;

    /** The release that waits for this node's deletion. */
    @Nullable
    Release release;

    /** The holder that left last, who is told if the deletion finds the node gone. */
    @Nullable
    Ticket lastHolder;

    private Lease.@Nullable Term term;
    private long turnBeganAt;
    private int grants;

    OwnNode(LockKind kind, String stem) {
        this.kind = kind;
        this.stem = stem;
    }

    boolean isExhausted() {
        return LockNode.isExhausted(name.substring(stem.length()));
    }

    void found(String name) {
        this.name = name;
        state = State.FOUND;
    }

    /** True once, when it has lived for more than a moment. */
    boolean becomesLasting(long now) {
        boolean becomes = !lasting && now - wantedAt > MOMENT;
        lasting |= becomes;
        return becomes;
    }

    boolean admits(LockKind wanted, long now) {
        if (!kind.equals(wanted) || (!holders.isEmpty() && kind.mode() != LockMode.READ)) {
            return false;
        }
        return term == null || (grants < FencingTokens.PER_NODE && now - turnBeganAt < TURN && term.isValid(now));
    }

    void grant(Ticket ticket, Lease.Term running, long now) {
        if (term == null) {
            term = running;
            turnBeganAt = now;
        }
        holders.add(ticket);
        ticket.granted(this, FencingTokens.of(zxid, grants++), term, now);
    }

    boolean leaseRanOut(long now) {
        return term != null && !term.isValid(now);
    }

    void loseHolders(String reason) {
        List.copyOf(holders).forEach(holder -> holder.lose(reason));
    }

    /** Lets the waiting release return, because the node is gone or will take too long to go. */
    void letReleaseReturn() {
        if (release != null) {
            release.nodeDone();
            release = null;
        }
        lastHolder = null;
    }
}
