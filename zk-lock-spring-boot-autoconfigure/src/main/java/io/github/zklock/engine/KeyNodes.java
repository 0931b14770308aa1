package io.github.zklock.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.zklock.LockKind;
import io.github.zklock.engine.OwnNode.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One session's nodes below one key: the ZooKeeper side of a {@link KeyQueue}.
 *
 * <p>A node is the one {@code contender} for the next local caller, then {@code holding}, then {@code leaving}. Replies
 * and watches only record what they learned; {@link #proceed} alone picks the next request, and only one is under way
 * at a time. So a listing never races with a write of ours, and recovery is the ordinary path with more to find out.
 */
final class KeyNodes implements KeyWatches.Listener {

    private static final Logger log = LoggerFactory.getLogger(KeyNodes.class);
    private static final int MAX_DELETES_PER_WRITE = 8;

    /** A slash, the longest name with its number, and the path's length field. */
    private static final int NAME_BYTES = 64;

    private static final int NO_KEY_NODE = Integer.MIN_VALUE;

    private enum Activity {
        IDLE,
        AWAITING_REPLY,
        /** ZooKeeper refused something that we must do; it is tried again later. */
        PAUSED
    }

    final String path;
    final int nodeBytes;
    final List<OwnNode> holding = new ArrayList<>(1);

    private final KeyQueue queue;
    private final KeyTable table;
    private final Session session;
    private final List<OwnNode> leaving = new ArrayList<>(1);
    private @Nullable OwnNode contender;
    private @Nullable KeyWatches watches;
    private Activity activity = Activity.IDLE;

    /** Our best guess at the key's node; a wrong one costs a write. */
    private int keyVersion;

    /** Whether something may have changed since the last listing was sent. */
    private boolean stale;

    /** Whether a write's fate is unknown, so that nothing may be written before a listing. */
    private boolean unsettled;

    /** The creation zxid of a key's node that has run out of sequence numbers and must be replaced; else 0. */
    private long exhaustedKey;

    private List<LockNode> lastSeen = List.of();
    private @Nullable LockNode blocker;

    KeyNodes(KeyQueue queue, KeyTable table) {
        this.queue = queue;
        this.table = table;
        this.session = table.session();
        this.path = table.root() + "/" + KeyPaths.encode(queue.key);
        this.nodeBytes = table.chrootBytes() + path.getBytes(UTF_8).length + NAME_BYTES;
        Sweeper.IdleKey known = table.sweeper().take(path);
        this.keyVersion = known == null ? NO_KEY_NODE : known.version();
    }

    String pathOf(String name) {
        return path + "/" + name;
    }

    boolean isBehindOthers() {
        return contender != null && (contender.state == State.WAITING || (exhaustedKey != 0 && !lastSeen.isEmpty()));
    }

    boolean isLeaving(OwnNode node) {
        return leaving.contains(node);
    }

    boolean isIdle() {
        return contender == null
                && holding.isEmpty()
                && leaving.isEmpty()
                && activity != Activity.AWAITING_REPLY
                && (watches == null || watches.isEmpty());
    }

    String describeOthers() {
        if (lastSeen.isEmpty() || contender == null) {
            return "held by another caller";
        }
        String first = pathOf(lastSeen.get(0).name());
        return Failures.describeQueue(
                lastSeen, watches == null ? null : watches.contentOf(first).orElse(null));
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

    void retire(OwnNode node) {
        holding.remove(node);
        leaving.add(node);
    }

    /** Sends the request that the present state calls for, if any. */
    void proceed() {
        if (!session.isReady() || activity == Activity.PAUSED) {
            leaving.forEach(OwnNode::letReleaseReturn);
            return;
        }
        if (activity == Activity.AWAITING_REPLY) {
            return;
        }
        OwnNode joining = contender != null && contender.state == State.NEW && exhaustedKey == 0 ? contender : null;
        if (unsettled) {
            list();
        } else if (joining != null || !leaving.isEmpty()) {
            write(joining);
        } else if (contender != null && contender.state == State.FOUND) {
            readZxid(contender);
        } else if (stale && (contender != null || !holding.isEmpty())) {
            list();
        } else {
            updateWatches();
        }
    }

    void tick(long now, boolean retry) {
        if (retry && activity == Activity.PAUSED) {
            activity = Activity.IDLE;
            queue.touch();
        }
        if (contender != null) {
            noteAge(contender, now);
        }
        for (OwnNode node : List.copyOf(holding)) {
            noteAge(node, now);
            if (node.leaseRanOut(now)) {
                node.loseHolders(Ticket.LEASE_RAN_OUT);
            }
        }
    }

    /** Hands the key's node to the sweeper. */
    void close(long now) {
        if (keyVersion != NO_KEY_NODE) {
            table.sweeper().remember(path, keyVersion, now);
        }
    }

    void sessionEnded(String reason) {
        for (OwnNode node : allNodes()) {
            forget(node);
            node.loseHolders(reason);
        }
        activity = Activity.IDLE;
        watches = null;
    }

    // What writes report.

    void answered() {
        activity = Activity.IDLE;
        queue.touch();
    }

    void joined(OwnNode node, String name, Stat key, boolean alone) {
        keyVersion = key.getVersion();
        node.name = name;
        node.zxid = key.getMzxid();
        node.state = State.QUEUED;
        if (node.equals(contender) && !dropIfExhausted(node, key)) {
            // Nodes of ours that the count leaves out were deleted by hand.
            stale = !alone || !holding.isEmpty();
            if (!stale) {
                promote(node);
            }
        }
    }

    void notCreated(OwnNode node) {
        node.state = State.NEW;
        if (!node.equals(contender)) {
            forget(node);
        }
    }

    void joinRefused(Code code, boolean createdKey) {
        if (code == Code.NODEEXISTS && createdKey) {
            keyVersion = 0;
        } else if (code == Code.NONODE && createdKey) {
            session.unsettle();
        } else if (code == Code.NONODE) {
            keyVersion = NO_KEY_NODE;
        } else {
            queue.failWaiters(Failures.refused(KeeperException.create(code, path)));
        }
    }

    void deleted(OwnNode node) {
        forget(node);
    }

    void vanished(OwnNode node) {
        if (node.lastHolder != null && !node.maybeDeleted) {
            node.lastHolder.lose(Ticket.NODE_DELETED);
        }
        forget(node);
        node.loseHolders(Ticket.NODE_DELETED);
    }

    void replyLost() {
        unsettled = true;
    }

    void refused(Code code) {
        KeeperException refusal = KeeperException.create(code, path);
        log.warn("ZooKeeper refused a request for lock {}: {}", Text.quote(queue.key), code);
        activity = Activity.PAUSED;
        queue.failWaiters(Failures.refused(refusal));
    }

    // What watches report.

    @Override
    public void changed(String changed) {
        boolean wakesContender = contender != null
                && (changed.equals(path) || (blocker != null && changed.equals(pathOf(blocker.name()))));
        if (wakesContender || pathsToWatch().contains(changed)) {
            stale = true;
            // The node ahead may only have given up, so this is no grant.
            if (contender != null && contender.state == State.WAITING) {
                contender.state = State.QUEUED;
            }
        }
        queue.touch();
    }

    @Override
    public void watchFailed(Code code) {
        if (code != Code.CONNECTIONLOSS && activity == Activity.IDLE) {
            refused(code);
        }
    }

    // Requests.

    private void write(@Nullable OwnNode joining) {
        boolean deletesAll = leaving.size() <= MAX_DELETES_PER_WRITE;
        List<OwnNode> deletes = List.copyOf(deletesAll ? leaving : leaving.subList(0, MAX_DELETES_PER_WRITE));
        OwnNode creates = deletesAll ? joining : null;
        if (creates != null) {
            creates.state = State.CREATING;
        }
        activity = Activity.AWAITING_REPLY;
        table.submit(new KeyWrite(this, table, deletes, creates, keyVersion == NO_KEY_NODE && deletes.isEmpty()));
    }

    private void list() {
        // Any holder may free a permit, and any node may be the last of an exhausted key.
        boolean watchChildren = contender != null && (contender.kind.permits() > 1 || exhaustedKey != 0);
        activity = Activity.AWAITING_REPLY;
        stale = false;
        session.list(path, watchChildren ? watches() : null, reply -> {
            answered();
            if (reply.isOk()) {
                listed(reply.get().children(), reply.get().stat(), watchChildren);
            } else if (reply.code() == Code.NONODE) {
                keyVersion = NO_KEY_NODE;
                exhaustedKey = 0;
                reconcile(List.of());
            } else {
                stale = true;
                if (!reply.isLost()) {
                    refused(reply.code());
                }
            }
        });
    }

    private void listed(List<String> children, Stat key, boolean watchedChildren) {
        if (keyVersion == NO_KEY_NODE) {
            keyVersion = key.getVersion();
        }
        reconcile(children);
        lastSeen = LockNode.queue(children);
        OwnNode node = contender;
        if (node == null) {
            return;
        }
        if (exhaustedKey != 0) {
            replaceKeyOnceDrained(children, key, watchedChildren);
        } else if (node.state == State.FOUND) {
            dropIfExhausted(node, key);
        } else if (node.state == State.QUEUED || node.state == State.WAITING) {
            place(node);
        }
    }

    /** Brings our nodes in line with what the key really has. */
    private void reconcile(List<String> children) {
        unsettled = false;
        Map<String, String> oursByStem = new HashMap<>();
        for (String child : children) {
            if (session.madeName(child)) {
                oursByStem.put(LockNode.stemOf(child), child);
            }
        }
        for (OwnNode node : allNodes()) {
            String name = oursByStem.remove(node.stem);
            if (name == null && node.state != State.NEW) {
                vanished(node);
            } else if (name != null && node.state == State.UNSURE) {
                node.name = name;
                node.state = State.FOUND;
            }
        }
        // A create that was given up for lost, and committed after all.
        oursByStem.forEach((stem, name) -> {
            OwnNode stray = new OwnNode(LockKind.EXCLUSIVE, stem);
            stray.name = name;
            stray.state = State.FOUND;
            table.reserve(nodeBytes, true);
            leaving.add(stray);
        });
    }

    private void place(OwnNode node) {
        int index = 0;
        while (!lastSeen.get(index).name().equals(node.name)) {
            index++;
        }
        if (index < LockNode.holders(lastSeen)) {
            promote(node);
        } else {
            node.state = State.WAITING;
            blocker = LockNode.blocker(lastSeen, index);
        }
    }

    private void readZxid(OwnNode node) {
        activity = Activity.AWAITING_REPLY;
        session.read(pathOf(node.name), null, reply -> {
            answered();
            if (reply.isOk()) {
                node.zxid = reply.get().stat().getCzxid();
                node.state = State.QUEUED;
                stale = true;
            } else if (reply.code() == Code.NONODE) {
                vanished(node);
            } else if (!reply.isLost()) {
                refused(reply.code());
            }
        });
    }

    private boolean dropIfExhausted(OwnNode node, Stat key) {
        if (node.isExhausted()) {
            exhaustedKey = key.getCzxid();
            stale = true;
            dropContender();
        }
        return exhaustedKey != 0;
    }

    private void replaceKeyOnceDrained(List<String> children, Stat key, boolean watchedChildren) {
        if (key.getCzxid() != exhaustedKey) {
            exhaustedKey = 0;
        } else if (!lastSeen.isEmpty()) {
            stale |= !watchedChildren;
        } else if (!children.isEmpty()) {
            stale = true;
            queue.failWaiters(Failures.exhausted(path, children.get(0)));
        } else {
            activity = Activity.AWAITING_REPLY;
            session.write(List.of(Op.delete(path, key.getVersion())), reply -> {
                answered();
                stale = true;
                if (reply.code() == Code.NOAUTH) {
                    refused(reply.code());
                }
            });
        }
    }

    private void updateWatches() {
        Set<String> paths = pathsToWatch();
        if (watches != null || !paths.isEmpty()) {
            watches().watchOnly(paths);
        }
    }

    private Set<String> pathsToWatch() {
        if (contender == null && (holding.isEmpty() || !holding.get(0).lasting)) {
            return Set.of();
        }
        Set<String> paths = new HashSet<>();
        for (OwnNode node : holding) {
            if (node.lasting) {
                paths.add(pathOf(node.name));
            }
        }
        if (contender != null && contender.state == State.WAITING && blocker != null) {
            paths.add(pathOf(blocker.name()));
        }
        if (contender != null && contender.lasting && !contender.name.isEmpty()) {
            paths.add(pathOf(contender.name));
        }
        return paths;
    }

    // Bookkeeping.

    private KeyWatches watches() {
        if (watches == null) {
            watches = new KeyWatches(session, table.lock(), this);
        }
        return watches;
    }

    private void promote(OwnNode node) {
        node.state = State.FIRST;
        holding.add(node);
        contender = null;
        blocker = null;
    }

    private void dropContender() {
        OwnNode node = contender;
        contender = null;
        blocker = null;
        if (node != null && node.state == State.NEW) {
            forget(node);
        } else if (node != null) {
            leaving.add(node);
        }
    }

    private void forget(OwnNode node) {
        if (node.equals(contender)) {
            contender = null;
            blocker = null;
        }
        holding.remove(node);
        leaving.remove(node);
        node.state = State.GONE;
        node.letReleaseReturn();
        table.free(nodeBytes);
    }

    private void noteAge(OwnNode node, long now) {
        if (!node.lasting && node.hasOutlivedMoment(now)) {
            node.lasting = true;
            queue.touch();
        }
    }

    private List<OwnNode> allNodes() {
        List<OwnNode> nodes = new ArrayList<>(holding);
        nodes.addAll(leaving);
        if (contender != null) {
            nodes.add(contender);
        }
        return nodes;
    }
}
