package io.github.zklock.engine;

import io.github.zklock.LockKind;
import io.github.zklock.engine.OwnNode.State;
import io.github.zklock.engine.format.LockNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One session's nodes below one key. A node is the one {@link #contender} for the next local caller, then {@link
 * #holding}, then {@link #leaving}. This only keeps the books; {@link KeyExchange} makes ZooKeeper agree with them.
 */
final class KeyNodes {

    final List<OwnNode> holding = new ArrayList<>(1);
    final List<OwnNode> leaving = new ArrayList<>(1);

    private final KeyTable table;
    private final Session session;
    private final int nodeBytes;
    private @Nullable OwnNode contender;

    KeyNodes(KeyTable table, int nodeBytes) {
        this.table = table;
        this.session = table.session();
        this.nodeBytes = nodeBytes;
    }

    @Nullable
    OwnNode contender() {
        return contender;
    }

    boolean isEmpty() {
        return contender == null && holding.isEmpty() && leaving.isEmpty();
    }

    /** Contends as {@code kind}, or not at all. False when the session has no room for another node. */
    boolean contendAs(@Nullable LockKind kind) {
        if (contender != null && !contender.kind.equals(kind)) {
            dropContender();
        }
        if (contender == null && kind != null) {
            // A node that replaces another may pass the limit for a moment, so that a hot key never fails on it.
            if (!table.reserve(nodeBytes, !leaving.isEmpty())) {
                return false;
            }
            contender = new OwnNode(kind, session.newNamePrefix() + LockNode.marker(kind));
        }
        return true;
    }

    void promote(OwnNode node) {
        node.state = State.FIRST;
        holding.add(node);
        contender = null;
    }

    void retire(OwnNode node) {
        holding.remove(node);
        leaving.add(node);
    }

    void dropContender() {
        if (contender != null && contender.state == State.NEW) {
            forget(contender);
        } else if (contender != null) {
            leaving.add(contender);
            contender = null;
        }
    }

    void notCreated(OwnNode node) {
        node.state = State.NEW;
        if (!node.equals(contender)) {
            forget(node);
        }
    }

    /** The node does not exist, as we meant. */
    void forget(OwnNode node) {
        if (node.equals(contender)) {
            contender = null;
        }
        holding.remove(node);
        leaving.remove(node);
        node.state = State.GONE;
        node.letReleaseReturn();
        table.free(nodeBytes);
    }

    /** The node turned out not to exist. */
    void vanished(OwnNode node) {
        if (node.lastHolder != null && !node.maybeDeleted) {
            node.lastHolder.lose(Ticket.NODE_DELETED);
        }
        forget(node);
        node.loseHolders(Ticket.NODE_DELETED);
    }

    void loseAll(String reason) {
        for (OwnNode node : all()) {
            forget(node);
            node.loseHolders(reason);
        }
    }

    /** Brings the books in line with the key's real children. */
    void reconcile(List<String> children) {
        Map<String, String> oursByStem = new HashMap<>();
        for (String child : children) {
            if (session.madeName(child)) {
                oursByStem.put(LockNode.stemOf(child), child);
            }
        }
        for (OwnNode node : all()) {
            String name = oursByStem.remove(node.stem);
            if (name == null && node.state != State.NEW) {
                vanished(node);
            } else if (name != null && node.state == State.UNSURE) {
                node.found(name);
            }
        }
        // A create that was given up for lost, and committed after all.
        oursByStem.forEach((stem, name) -> {
            OwnNode stray = new OwnNode(LockKind.EXCLUSIVE, stem);
            stray.found(name);
            table.reserve(nodeBytes, true);
            leaving.add(stray);
        });
    }

    /** Tells holders whose lease has run out. True when a node has become worth a watch. */
    boolean tick(long now) {
        boolean aged = contender != null && contender.becomesLasting(now);
        for (OwnNode node : List.copyOf(holding)) {
            aged |= node.becomesLasting(now);
            if (node.leaseRanOut(now)) {
                node.loseHolders(Ticket.LEASE_RAN_OUT);
            }
        }
        return aged;
    }

    /** The node that the contender waits for, and our own lasting ones, which somebody might delete by hand. */
    Set<String> namesToWatch() {
        if (contender == null && (holding.isEmpty() || !holding.get(0).lasting)) {
            return Set.of();
        }
        Set<String> names = new HashSet<>();
        for (OwnNode node : holding) {
            if (node.lasting) {
                names.add(node.name);
            }
        }
        if (contender != null && contender.state == State.WAITING && contender.blocker != null) {
            names.add(contender.blocker.name());
        }
        if (contender != null && contender.lasting && !contender.name.isEmpty()) {
            names.add(contender.name);
        }
        return names;
    }

    private List<OwnNode> all() {
        List<OwnNode> nodes = new ArrayList<>(holding);
        nodes.addAll(leaving);
        if (contender != null) {
            nodes.add(contender);
        }
        return nodes;
    }
}
