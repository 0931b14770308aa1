package io.github.zklock.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.zklock.engine.OwnNode.State;
import io.github.zklock.engine.format.KeyPaths;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.format.QueueOrder;
import io.github.zklock.engine.format.Text;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One session's conversation with ZooKeeper about one key.
 *
 * <p>Replies and watches only record what they learned; {@link #proceed} alone picks the next request, and only one is
 * under way at a time. So a listing never races with a write of ours, and recovery is the ordinary path with more to
 * find out.
 */
final class KeyExchange implements KeyWatches.Listener {

    private static final Logger log = LoggerFactory.getLogger(KeyExchange.class);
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
    final KeyNodes nodes;

    private final KeyQueue queue;
    private final KeyTable table;
    private final Session session;
    private @Nullable KeyWatches watches;
    private Activity activity = Activity.IDLE;

    /** Our best guess at the key's node; a wrong one costs a write. */
    private int keyVersion;

    /** Whether nothing but {@link KeyGuess} stands behind that guess yet. */
    private boolean unfamiliar;

    /** Whether something may have changed since the last listing was sent. */
    private boolean stale;

    /** Whether a write's fate is unknown, so that nothing may be written before a listing. */
    private boolean unsettled;

    /** The creation zxid of a key's node that has run out of sequence numbers and must be replaced; else 0. */
    private long exhaustedKey;

    private List<LockNode> lastSeen = List.of();

    KeyExchange(KeyQueue queue, KeyTable table) {
        this.queue = queue;
        this.table = table;
        this.session = table.session();
        this.path = table.root() + "/" + KeyPaths.encode(queue.key);
        this.nodeBytes = table.chrootBytes() + path.getBytes(UTF_8).length + NAME_BYTES;
        this.nodes = new KeyNodes(table, nodeBytes);
        Sweeper.IdleKey known = table.sweeper().take(path);
        this.unfamiliar = known == null;
        this.keyVersion = known != null ? known.version() : table.guess().exists() ? 0 : NO_KEY_NODE;
    }

    String pathOf(String name) {
        return path + "/" + name;
    }

    boolean isBehindOthers() {
        OwnNode contender = nodes.contender();
        return contender != null && (contender.state == State.WAITING || (exhaustedKey != 0 && !lastSeen.isEmpty()));
    }

    boolean isIdle() {
        return nodes.isEmpty() && activity != Activity.AWAITING_REPLY && (watches == null || watches.isEmpty());
    }

    String describeOthers() {
        if (lastSeen.isEmpty() || nodes.contender() == null) {
            return "held by another caller";
        }
        return Failures.describeQueue(
                lastSeen,
                watches == null ? null : watches.contentOf(lastSeen.get(0).name()));
    }

    /** Sends the request that the present state calls for, if any. */
    void proceed() {
        if (!session.isReady() || activity == Activity.PAUSED) {
            nodes.leaving.forEach(OwnNode::letReleaseReturn);
            return;
        }
        if (activity == Activity.AWAITING_REPLY) {
            return;
        }
        OwnNode contender = nodes.contender();
        OwnNode joining = contender != null && contender.state == State.NEW && exhaustedKey == 0 ? contender : null;
        if (unsettled) {
            list();
        } else if (joining != null || !nodes.leaving.isEmpty()) {
            write(joining);
        } else if (contender != null && contender.state == State.FOUND) {
            readZxid(contender);
        } else if (stale && (contender != null || !nodes.holding.isEmpty())) {
            list();
        } else {
            Set<String> names = nodes.namesToWatch();
            if (watches != null || !names.isEmpty()) {
                watches().watchOnly(names);
            }
        }
    }

    void tick(long now, boolean retry) {
        if (retry && activity == Activity.PAUSED) {
            activity = Activity.IDLE;
            queue.touch();
        }
        if (nodes.tick(now)) {
            queue.touch();
        }
    }

    /** Hands the key's node to the sweeper. */
    void close(long now) {
        nodes.dropContender();
        if (keyVersion != NO_KEY_NODE && !unfamiliar) {
            table.sweeper().remember(path, keyVersion, now);
        }
    }

    void sessionEnded(String reason) {
        nodes.loseAll(reason);
        activity = Activity.IDLE;
        watches = null;
    }

    // What writes report.

    void answered() {
        activity = Activity.IDLE;
        queue.touch();
    }

    void joined(OwnNode node, String name, Stat key, boolean alone) {
        if (unfamiliar) {
            unfamiliar = false;
            table.guess().learn(key.getCzxid() != key.getMzxid());
        }
        keyVersion = key.getVersion();
        node.name = name;
        node.zxid = key.getMzxid();
        node.state = State.QUEUED;
        if (node.equals(nodes.contender()) && !dropIfExhausted(node, key)) {
            // Nodes of ours that the count leaves out were deleted by hand.
            stale = !alone || !nodes.holding.isEmpty();
            if (!stale) {
                nodes.promote(node);
            }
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

    void replyLost() {
        unsettled = true;
    }

    void refused(Code code) {
        log.warn("ZooKeeper refused a request for lock {}: {}", Text.quote(queue.key), code);
        activity = Activity.PAUSED;
        queue.failWaiters(Failures.refused(KeeperException.create(code, path)));
    }

    // What watches report.

    @Override
    public void childrenChanged() {
        if (nodes.contender() != null || exhaustedKey != 0) {
            listAgain();
        }
    }

    @Override
    public void nodeChanged(String name) {
        OwnNode contender = nodes.contender();
        boolean wasInTheWay = contender != null
                && contender.blocker != null
                && contender.blocker.name().equals(name);
        if (wasInTheWay || nodes.namesToWatch().contains(name)) {
            listAgain();
        }
        queue.touch();
    }

    @Override
    public void watchFailed(Code code) {
        if (code != Code.CONNECTIONLOSS && activity == Activity.IDLE) {
            refused(code);
        }
    }

    /** The node ahead may only have given up, so a wake-up is no grant. */
    private void listAgain() {
        stale = true;
        OwnNode contender = nodes.contender();
        if (contender != null && contender.state == State.WAITING) {
            contender.state = State.QUEUED;
        }
        queue.touch();
    }

    // Requests.

    private void write(@Nullable OwnNode joining) {
        boolean deletesAll = nodes.leaving.size() <= MAX_DELETES_PER_WRITE;
        List<OwnNode> deletes =
                List.copyOf(deletesAll ? nodes.leaving : nodes.leaving.subList(0, MAX_DELETES_PER_WRITE));
        OwnNode creates = deletesAll ? joining : null;
        try {
            table.submit(new KeyWrite(this, table, deletes, creates, keyVersion == NO_KEY_NODE && deletes.isEmpty()));
        } catch (RuntimeException fromAclProvider) {
            queue.failWaiters(Failures.noAcl(fromAclProvider));
            return;
        }
        activity = Activity.AWAITING_REPLY;
        if (creates != null) {
            creates.state = State.CREATING;
        }
    }

    private void list() {
        // Any holder may free a permit, and any node may be the last of an exhausted key.
        OwnNode contender = nodes.contender();
        boolean watchChildren = exhaustedKey != 0 || (contender != null && contender.kind.permits() > 1);
        activity = Activity.AWAITING_REPLY;
        stale = false;
        session.list(path, watchChildren ? watches() : null, reply -> {
            answered();
            if (reply.isOk()) {
                listed(reply.get().children(), reply.get().stat());
            } else if (reply.code() == Code.NONODE) {
                keyVersion = NO_KEY_NODE;
                exhaustedKey = 0;
                unsettled = false;
                nodes.reconcile(List.of());
            } else {
                stale = true;
                if (!reply.isLost()) {
                    refused(reply.code());
                }
            }
        });
    }

    private void listed(List<String> children, Stat key) {
        if (keyVersion == NO_KEY_NODE) {
            keyVersion = key.getVersion();
        }
        unsettled = false;
        nodes.reconcile(children);
        lastSeen = QueueOrder.of(children);
        OwnNode node = nodes.contender();
        if (exhaustedKey != 0) {
            replaceKeyOnceDrained(children, key);
        } else if (node != null && node.state == State.FOUND) {
            dropIfExhausted(node, key);
        } else if (node != null && (node.state == State.QUEUED || node.state == State.WAITING)) {
            place(node);
        }
    }

    private void place(OwnNode node) {
        int index = 0;
        while (!lastSeen.get(index).name().equals(node.name)) {
            index++;
        }
        if (index < QueueOrder.holders(lastSeen)) {
            nodes.promote(node);
        } else {
            node.state = State.WAITING;
            node.blocker = QueueOrder.blocker(lastSeen, index);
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
                nodes.vanished(node);
            } else if (!reply.isLost()) {
                refused(reply.code());
            }
        });
    }

    private boolean dropIfExhausted(OwnNode node, Stat key) {
        if (node.isExhausted()) {
            exhaustedKey = key.getCzxid();
            stale = true;
            nodes.dropContender();
        }
        return exhaustedKey != 0;
    }

    private void replaceKeyOnceDrained(List<String> children, Stat key) {
        if (key.getCzxid() != exhaustedKey) {
            exhaustedKey = 0;
        } else if (children.isEmpty()) {
            activity = Activity.AWAITING_REPLY;
            session.write(List.of(Op.delete(path, key.getVersion())), reply -> {
                answered();
                stale = true;
                if (reply.code() == Code.NOAUTH) {
                    refused(reply.code());
                }
            });
        } else if (lastSeen.isEmpty()) {
            stale = true;
            queue.failWaiters(Failures.exhausted(path, children.get(0)));
        }
    }

    private KeyWatches watches() {
        if (watches == null) {
            watches = new KeyWatches(path, session, table.lock(), this);
        }
        return watches;
    }
}
