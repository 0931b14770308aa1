package io.github.zklock.engine.key;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.format.QueueOrder;
import io.github.zklock.engine.wire.Reply;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * A persistent watch on a key that a few instances pass round and round. Its events tell a contender its place and its
 * turn, which saves a listing and three watches for each hand-over.
 *
 * <p>Events may have been missed, so the feed is believed only if it names as many nodes ahead as the join's reply has
 * counted. If it then still lacks a node, it has a dead one instead, whose deletion it never sees. Whatever else is
 * unusual makes it let go of the contender, which lists as any other does.
 */
final class Feed {

    /** What an engine's feeds know of its servers. */
    static final class Servers {
        private boolean refuseFeeds;
    }

    /** Everybody hears of every change, so a longer queue is cheaper to watch node by node. */
    private static final int LONGEST_QUEUE = 6;

    private static final int MOST_NAMES = 64;

    /** So many joins in a row open a feed that would have served them, or close one that has not. */
    private static final int JOINS_TO_DECIDE = 4;

    private static final int HIGHEST_BAR = 1024;
    private static final int UNKNOWN = -1;

    private final Servers servers;
    private final Set<String> children = new HashSet<>();

    private boolean wanted;
    private int bar = JOINS_TO_DECIDE;

    /** Counts toward {@link #JOINS_TO_DECIDE}. */
    private int joins;

    /** What the last request has asked for. */
    private boolean open;

    private boolean underWay;
    private boolean inDoubt;

    /** Whether a listing has been sent since the watch was, and since its last gap. The events build on that. */
    private boolean based;

    private @Nullable OwnNode follower;

    /** The nodes in the follower's way, once its own creation has been seen. */
    private @Nullable List<String> ahead;

    private int seenAhead;
    private int countedAhead;

    Feed(Servers servers) {
        this.servers = servers;
    }

    // The watch.

    KeyRequest.@Nullable Follow request(boolean keyInUse) {
        if (wanted && !keyInUse) {
            close();
        }
        if (underWay || (wanted == open && !inDoubt)) {
            return null;
        }
        // The client forgets a watch only when a server has removed it, so one in doubt is first set again.
        open = wanted || inDoubt;
        based = false;
        underWay = true;
        inDoubt = false;
        return new KeyRequest.Follow(open);
    }

    void answered(Reply<?> reply) {
        underWay = false;
        if (reply.isLost()) {
            inDoubt = true;
            based = false;
        } else if (open && reply.code() != Code.OK) {
            servers.refuseFeeds = true;
            close();
        }
    }

    /** Events have been missed, and the client does not tell us if the server refuses to set the watch again. */
    void reconnected() {
        inDoubt |= open;
        based = false;
        letGo();
    }

    void sessionEnded() {
        close();
        open = false;
        underWay = false;
        inDoubt = false;
    }

    boolean isFinished() {
        return !wanted && !open && !underWay && !inDoubt;
    }

    // The contender.

    /** The join of {@code node} is about to be sent. Its event may come before its reply. */
    void follow(OwnNode node) {
        letGo();
        if (wanted && based && node.kind.equals(LockKind.EXCLUSIVE)) {
            follower = node;
            countedAhead = UNKNOWN;
        }
    }

    /** The reply to a join has counted the key's children. Only {@code patient} callers can do without a listing. */
    void joined(OwnNode node, int count, boolean patient) {
        countedAhead = count - 1;
        checkCount();
        if (!wanted) {
            boolean wouldServe = patient && node.kind.equals(LockKind.EXCLUSIVE) && count > 1 && count <= LONGEST_QUEUE;
            joins = wouldServe ? joins + 1 : 0;
            wanted = joins >= bar && !servers.refuseFeeds;
            joins = wanted ? 0 : joins;
        } else if (++joins > JOINS_TO_DECIDE) {
            bar = Math.min(HIGHEST_BAR, 4 * bar);
            close();
        }
        if (count == 1 || count > LONGEST_QUEUE) {
            letGo();
        }
    }

    /** A wait or a hold has lasted, and so the key does not go round briskly. */
    void keyIsSlow() {
        joins = wanted ? joins : 0;
        letGo();
    }

    boolean carries(OwnNode node) {
        return node.equals(follower);
    }

    /** The follower, once, when all that were ahead of it have been seen deleted. */
    @Nullable
    OwnNode takeFirstInLine() {
        OwnNode first = follower;
        if (first == null || ahead == null || !ahead.isEmpty() || countedAhead == UNKNOWN) {
            return null;
        }
        joins = 0;
        letGo();
        return first;
    }

    void letGo() {
        follower = null;
        ahead = null;
    }

    // News.

    /** A listing is about to be sent, and will give the contender its place. */
    void listing() {
        based = wanted && open;
        letGo();
    }

    /** Events from before the listing may yet follow, but not after the next join's own. */
    void listed(List<String> names) {
        if (wanted) {
            children.clear();
            children.addAll(names);
            closeIfCrowded();
        }
    }

    void heard(String child, EventType type) {
        if (!wanted) {
            return;
        }
        boolean own = follower != null && child.startsWith(follower.stem);
        if (type == EventType.NodeCreated) {
            if (own && ahead == null) {
                seeWhoIsAhead();
            }
            children.add(child);
            closeIfCrowded();
        } else if (type == EventType.NodeDeleted) {
            children.remove(child);
            if (own) {
                letGo();
            } else if (ahead != null) {
                ahead.remove(child);
            }
        } else if (ahead != null && ahead.contains(child)) {
            // It is being re-seated or replaced, so the deletion that follows frees nothing.
            letGo();
        }
    }

    private void seeWhoIsAhead() {
        ahead = new ArrayList<>(children);
        seenAhead = ahead.size();
        List<LockNode> nodes = QueueOrder.of(ahead);
        if (nodes.size() == seenAhead && nodes.stream().allMatch(Feed::justLeaves)) {
            checkCount();
        } else {
            letGo();
        }
    }

    /** A claim must be examined, and another program's writer may leave a reader in its place. */
    private static boolean justLeaves(LockNode node) {
        return node.kind() != null && node.kind().mode() != LockMode.WRITE && ClaimName.ofNode(node.name()) == null;
    }

    private void checkCount() {
        if (ahead != null && countedAhead != UNKNOWN && countedAhead != seenAhead) {
            letGo();
        }
    }

    private void closeIfCrowded() {
        if (children.size() > MOST_NAMES) {
            close();
        }
    }

    private void close() {
        wanted = false;
        based = false;
        joins = 0;
        children.clear();
        letGo();
    }
}
