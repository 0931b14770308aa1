package io.github.zklock.engine.key;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.wire.Reply;
import java.util.List;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * A persistent watch on a key that a few instances pass round and round. Its events tell a contender its place and its
 * turn, which saves a listing and three watches for each hand-over.
 *
 * <p>Whatever is unusual makes it let go of the contender, which lists as any other does.
 */
final class Feed {

    /** What an engine's feeds know of its servers. */
    static final class Servers {
        private boolean refuseFeeds;
    }

    /** Everybody hears of every change, so a longer queue is cheaper to watch node by node. */
    private static final int LONGEST_QUEUE = 6;

    private static final int MOST_ARRIVALS = 64;

    /** So many joins in a row open a feed that would have served them, or close one that has not. */
    private static final int JOINS_TO_DECIDE = 4;

    private static final int HIGHEST_BAR = 1024;

    private final Servers servers;

    private boolean wanted;
    private int bar;
    private long served;

    /** Counts toward {@link #JOINS_TO_DECIDE}. */
    private int joins;

    /** What the last request has asked for. */
    private boolean open;

    private boolean underWay;
    private boolean inDoubt;

    /** Our latest join, until its creation is seen. */
    private @Nullable OwnNode joining;

    /** How many nodes were seen created since our own last one. */
    private int arrivals;

    private @Nullable Lap lap;
    private @Nullable OwnNode follower;
    private @Nullable OwnNode excused;

    /** The nodes in the follower's way, once its own creation has been seen. */
    private @Nullable List<String> ahead;

    /** One that {@link #hasPaid} when its key was last in use opens for the first join that it would have served. */
    Feed(Servers servers, boolean paidLastTime) {
        this.servers = servers;
        this.bar = paidLastTime ? 1 : JOINS_TO_DECIDE;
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
        underWay = true;
        inDoubt = false;
        return new KeyRequest.Follow(open);
    }

    void answered(Reply<?> reply) {
        underWay = false;
        if (reply.isLost()) {
            inDoubt = true;
            forgetEvents();
        } else if (open && reply.code() != Code.OK) {
            servers.refuseFeeds = true;
            close();
        }
    }

    /** Events have been missed, and the client does not tell us if the server refuses to set the watch again. */
    void reconnected() {
        inDoubt |= open;
        forgetEvents();
    }

    void sessionEnded() {
        close();
        open = false;
        underWay = false;
        inDoubt = false;
    }

    boolean isOpen() {
        return wanted && open;
    }

    boolean isFinished() {
        return !wanted && !open && !underWay && !inDoubt;
    }

    boolean hasPaid() {
        return served >= JOINS_TO_DECIDE;
    }

    // The contender.

    /** The join of {@code node} is about to be sent. Its event may come before its reply. */
    void follow(OwnNode node) {
        letGo();
        if (isOpen() && node.kind.equals(LockKind.EXCLUSIVE)) {
            joining = node;
            follower = lap != null && lap.beganAtTheFront() ? node : null;
        }
    }

    /** Whether the follower is about to wait behind others, so that a count of them would tell it nothing. */
    boolean foreseesWait() {
        return follower != null && lap != null && lap.hasOthers();
    }

    /** The reply to a join has counted the key's children. Only {@code patient} callers can do without a listing. */
    void joined(OwnNode node, int count, boolean patient) {
        if (wanted) {
            joined();
        } else {
            boolean wouldServe = patient && node.kind.equals(LockKind.EXCLUSIVE) && count > 1 && count <= LONGEST_QUEUE;
            joins = wouldServe ? joins + 1 : 0;
            wanted = joins >= bar && !servers.refuseFeeds;
            joins = wanted ? 0 : joins;
        }
        if (count == 1) {
            letGo();
        }
    }

    /** A feed that goes on serving no join is closed, and then slower to open. */
    void joined() {
        if (wanted && ++joins > JOINS_TO_DECIDE) {
            bar = Math.min(HIGHEST_BAR, 4 * bar);
            close();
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

    /** The follower, once, when its join has been answered and all that were ahead of it have been seen deleted. */
    @Nullable
    OwnNode takeFirstInLine() {
        OwnNode first = follower;
        if (first == null || first.state != OwnNode.State.QUEUED || ahead == null || !ahead.isEmpty()) {
            return null;
        }
        joins = 0;
        served++;
        letGo();
        return first;
    }

    void letGo() {
        follower = null;
        ahead = null;
    }

    // The holder.

    /** True if {@code node} need not look out for waiters until {@link #takeUnexcused} returns it. */
    boolean excuse(OwnNode node) {
        excused = node.state == OwnNode.State.HOLDING && showsNoHurryBehind(node) ? node : null;
        return excused != null;
    }

    /** The excused holder, once, when somebody behind it may be in a hurry. */
    @Nullable
    OwnNode takeUnexcused() {
        OwnNode holder = isExcuseOver() ? excused : null;
        excused = holder == null ? excused : null;
        return holder;
    }

    private boolean isExcuseOver() {
        return excused != null && excused.hasPlace() && !showsNoHurryBehind(excused);
    }

    private boolean showsNoHurryBehind(OwnNode node) {
        return lap != null && lap.showsNoHurryBehind(node);
    }

    // News.

    /** Whether the events have left something to do, other than for the contender. */
    boolean needsAttention() {
        return wanted != open || isExcuseOver();
    }

    void keyTouched() {
        if (lap != null) {
            lap.keyTouched();
        }
    }

    void heard(String child, EventType type) {
        if (!wanted) {
            return;
        }
        if (type == EventType.NodeCreated) {
            created(child);
        } else if (type == EventType.NodeDeleted) {
            deleted(child);
        } else if (ahead != null && ahead.contains(child)) {
            // It is being re-seated or replaced, so the deletion that follows frees nothing.
            letGo();
        }
    }

    private void created(String child) {
        if (joining != null && child.startsWith(joining.stem)) {
            Lap next = new Lap(joining, child);
            ahead = follower == null || lap == null ? null : lap.nodesAheadOf(next);
            if (ahead == null || ahead.size() >= LONGEST_QUEUE || !allJustLeave(ahead)) {
                letGo();
            }
            lap = next;
            joining = null;
            arrivals = 0;
        } else if (++arrivals > MOST_ARRIVALS) {
            close();
        } else if (lap != null) {
            lap.created(child);
        }
    }

    private void deleted(String child) {
        if (lap != null) {
            lap.deleted(child);
        }
        if (follower != null && child.startsWith(follower.stem)) {
            letGo();
        } else if (ahead != null) {
            ahead.remove(child);
        }
    }

    private static boolean allJustLeave(List<String> children) {
        for (String child : children) {
            if (!justLeaves(child)) {
                return false;
            }
        }
        return true;
    }

    /** A claim must be examined, and another program's writer may leave a reader in its place. */
    private static boolean justLeaves(String child) {
        LockNode node = LockNode.parse(child);
        return node != null
                && node.kind() != null
                && node.kind().mode() != LockMode.WRITE
                && ClaimName.ofNode(child) == null;
    }

    private void forgetEvents() {
        joining = null;
        lap = null;
        letGo();
    }

    private void close() {
        wanted = false;
        joins = 0;
        arrivals = 0;
        forgetEvents();
    }
}
