package io.github.zklock.engine.key;

import io.github.zklock.LockKind;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.key.OwnNode.State;
import io.github.zklock.engine.session.SessionRoom;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The books of our nodes below one key, sorted by state. {@link KeyMachine} makes ZooKeeper agree with them. */
final class OwnNodes {

    private static final String NODE_DELETED = "somebody deleted its node";

    final List<OwnNode> holding = new ArrayList<>(1);
    final List<OwnNode> leaving = new ArrayList<>(1);

    private final List<OwnNode> stranded = new ArrayList<>(0);
    private final SessionRoom room;
    private final int nodeBytes;

    /** The one node on its way to the front, for the first local waiter: in any state from WANTED to WAITING. */
    private @Nullable OwnNode contender;

    OwnNodes(SessionRoom room, int nodeBytes) {
        this.room = room;
        this.nodeBytes = nodeBytes;
    }

    @Nullable
    OwnNode contender() {
        return contender;
    }

    boolean isEmpty() {
        return contender == null && holding.isEmpty() && leaving.isEmpty() && stranded.isEmpty();
    }

    List<OwnNode> all() {
        List<OwnNode> nodes = new ArrayList<>(holding);
        nodes.addAll(stranded);
        nodes.addAll(leaving);
        if (contender != null) {
            nodes.add(contender);
        }
        return nodes;
    }

    /** The one place where a node changes its state. */
    void move(OwnNode node, State to) {
        List<OwnNode> from = listOf(node.state);
        List<OwnNode> into = listOf(to);
        node.state = to;
        if (from != null) {
            from.remove(node);
        }
        if (into != null) {
            into.add(node);
        }
        if (node.equals(contender) && (into != null || to == State.GONE)) {
            contender = null;
        }
        if (to == State.GONE) {
            room.free(nodeBytes);
            node.letReleaseReturn();
        }
    }

    /** Contends as {@code kind}, or not at all. False when the session has no room for another node. */
    boolean contendAs(@Nullable LockKind kind) {
        // What becomes of a node that is being created is decided once the reply is in.
        if (contender != null && !contender.kind.equals(kind) && contender.state != State.CREATING) {
            giveUp(contender);
        }
        if (contender == null && kind != null) {
            // A node that replaces another may pass the limit for a moment, so that a hot key never waits for room.
            if (leaving.isEmpty() && !room.fits(nodeBytes)) {
                return false;
            }
            room.take(nodeBytes);
            contender = new OwnNode(kind);
        }
        return true;
    }

    /**
     * The node that can serve the next waiter, if any. The {@code last} waiter for a permit stays with a node that was
     * sent for it: that one would be spare, and fill a permit with no release waiting for it to go.
     */
    @Nullable
    OwnNode admitting(LockKind kind, boolean last, long now) {
        boolean hasItsOwn = last
                && kind.permits() > 1
                && contender != null
                && contender.kind.equals(kind)
                && contender.state != State.WANTED;
        for (OwnNode node : holding) {
            if (!hasItsOwn && node.admits(kind, now)) {
                return node;
            }
        }
        return null;
    }

    /** Lets the nodes go that have no holder and will not admit {@code next}. */
    void retireUnused(@Nullable LockKind next, long now) {
        for (int i = holding.size() - 1; i >= 0; i--) {
            OwnNode node = holding.get(i);
            if (node.holders.isEmpty() && (next == null || !node.admits(next, now))) {
                move(node, State.LEAVING);
            }
        }
        for (int i = stranded.size() - 1; i >= 0; i--) {
            if (stranded.get(i).holders.isEmpty()) {
                move(stranded.get(i), State.LEAVING);
            }
        }
    }

    /** A contender whose name we never learned is forgotten; should it exist, a listing shows it as a stray. */
    void giveUp(OwnNode contending) {
        move(contending, contending.name.isEmpty() ? State.GONE : State.LEAVING);
    }

    /** The node turned out not to exist. */
    void vanished(OwnNode node) {
        if (node.lastHolder != null && !node.maybeDeleted) {
            node.lastHolder.lost(NODE_DELETED);
        }
        move(node, State.GONE);
        node.loseHolders(NODE_DELETED);
    }

    /** The servers may still have the session, so its nodes stay in the books until they are seen gone. */
    void sessionEnded(String reason) {
        for (OwnNode node : all()) {
            if (node.state != State.WANTED) {
                node.maybeDeleted = true;
                node.mayBeHidden = false;
                abandon(node, reason);
            }
        }
    }

    /** Brings the books in line with {@code ours}, the names of the key's children that this engine made. */
    void reconcile(List<String> ours) {
        Map<String, String> namesByStem = new LinkedHashMap<>();
        ours.forEach(name -> namesByStem.put(LockNode.stemOf(name), name));
        for (OwnNode node : all()) {
            if (node.state != State.WANTED) {
                reconcile(node, namesByStem.remove(node.stem));
            }
        }
        // Creates that were given up for lost, and committed after all.
        namesByStem.forEach((stem, name) -> {
            OwnNode stray = new OwnNode(LockKind.EXCLUSIVE);
            stray.stem = stem;
            stray.name = name;
            room.take(nodeBytes);
            move(stray, State.LEAVING);
        });
    }

    private void reconcile(OwnNode node, @Nullable String listedAs) {
        if (listedAs == null && node.mayBeHidden) {
            // If this server only hides it, the others still show it, so it must be deleted all the same.
            abandon(node, NODE_DELETED);
        } else if (listedAs == null) {
            vanished(node);
        } else if (node.state == State.UNSURE) {
            node.name = listedAs;
            move(node, State.FOUND);
        }
    }

    /** The node is of no more use, but may exist. */
    private void abandon(OwnNode node, String reason) {
        if (node.equals(contender)) {
            giveUp(node);
        } else if (node.state == State.HOLDING) {
            move(node, State.STRANDED);
            node.loseHolders(reason);
        }
    }

    private @Nullable List<OwnNode> listOf(State state) {
        if (state == State.HOLDING) {
            return holding;
        }
        return state == State.LEAVING ? leaving : state == State.STRANDED ? stranded : null;
    }
}
