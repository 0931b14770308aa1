package io.github.zklock.engine.key;

import io.github.zklock.LockKind;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.format.NodeOrigin;
import io.github.zklock.engine.format.QueueOrder;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.key.OwnNode.State;
import io.github.zklock.engine.session.Lease;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Content;
import io.github.zklock.engine.wire.Listing;
import io.github.zklock.engine.wire.Reply;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One key's life in ZooKeeper, as a state machine with no I/O and no clock. Events only record what was learned. {@link
 * #next} alone picks a request, and only one is under way at a time. So a listing never races with a write of ours, and
 * recovery is the ordinary path with more to find out.
 *
 * <p>Each of our nodes is in one of these states:
 *
 * <pre>
 * State     Meaning                           Event                           Next
 * WANTED    sure not to exist                 its create is sent              CREATING
 * CREATING  the create is under way           it is the key's only child      HOLDING
 *                                             there are others                QUEUED
 *                                             refused                         WANTED
 *                                             the reply is lost               UNSURE
 * UNSURE    it may exist                      a listing has it, or not        FOUND, GONE
 * FOUND     it exists, with an unknown zxid   it is read                      QUEUED
 * QUEUED    a listing must tell its place     it is at the front, or not      HOLDING, WAITING
 * WAITING   behind others                     a watch fires; a reconnect      QUEUED
 * HOLDING   it serves local callers           no holder, and nobody to admit  LEAVING
 *                                             its session ends                STRANDED
 * STRANDED  lost, but callers still run       the last of them leaves         LEAVING
 * LEAVING   to be deleted                     deleted                         GONE
 * </pre>
 *
 * A node from WANTED to WAITING is the <em>contender</em>, and there is at most one. Once nobody wants it or its session
 * ends, it is LEAVING if we know its name and else GONE. Any node that is found missing is GONE; if it may only be
 * hidden, it is treated as if its session had ended.
 *
 * <p>A server that restarts from a snapshot can leave a node out of its key's listing for good, and a second caller
 * would then hold the key. Deleting and creating the node again in one transaction cures that, so each node that lasts
 * is <em>re-seated</em> once.
 */
final class KeyMachine {

    /** The version of a key that has no node, as far as we know. */
    static final int NO_KEY_NODE = Integer.MIN_VALUE;

    private static final Logger log = LoggerFactory.getLogger(KeyMachine.class);
    private static final int MAX_NODES_PER_WRITE = 8;

    private enum Activity {
        IDLE,
        AWAITING_REPLY,
        /** ZooKeeper refused something that we must do; it is tried again later. */
        PAUSED
    }

    final String path;
    final OwnNodes nodes;

    private final NodeNames names;
    private final KeyGuess guess;
    private Activity activity = Activity.IDLE;
    private @Nullable KeyWatches watches;

    /** Our best guess at the key's node; a wrong one costs a write. */
    private int keyVersion;

    /** Whether nothing but {@link KeyGuess} stands behind that guess yet. */
    private boolean unfamiliar;

    /** Whether something may have changed since the last listing was sent. */
    private boolean stale;

    /** Whether the books are in doubt, so that nothing may be written or granted before a listing. */
    private boolean mustListFirst;

    /** Counts our writes. A listing shows all that happened before the last successful one, even on a lagging server. */
    private long writesSent;

    private long lastWritten;
    private long listedAfterWrite;

    /** Whether a write is wanted only so that the listing after it is up to date. */
    private boolean mustCatchUp;

    /** The creation zxid of a key's node that has run out of sequence numbers and must be replaced; else 0. */
    private long exhaustedKey;

    private KeyRequest.@Nullable DeleteKey drained;
    private Rivals rivals = Rivals.NONE;

    /** Kept, because thousands of callers may time out together. */
    private @Nullable String rivalsDescribed;

    private @Nullable Unavailable refusal;

    /** {@code knownVersion} is that of the key's node when we last used it. */
    KeyMachine(String path, OwnNodes nodes, NodeNames names, KeyGuess guess, @Nullable Integer knownVersion) {
        this.path = path;
        this.nodes = nodes;
        this.names = names;
        this.guess = guess;
        this.unfamiliar = knownVersion == null;
        this.keyVersion = knownVersion != null ? knownVersion : guess.exists() ? 0 : NO_KEY_NODE;
    }

    // What to send.

    /** The request that the present state calls for, if any. Its outcome must be reported. */
    @Nullable
    KeyRequest next(boolean sessionReady, long now) {
        if (!sessionReady || activity == Activity.PAUSED) {
            nodes.leaving.forEach(OwnNode::letReleaseReturn);
            return null;
        }
        if (activity == Activity.AWAITING_REPLY) {
            return null;
        }
        KeyRequest request = mustListFirst ? list() : choose(now);
        if (request == null) {
            return watch();
        }
        activity = Activity.AWAITING_REPLY;
        return request;
    }

    private @Nullable KeyRequest choose(long now) {
        OwnNode contender = nodes.contender();
        OwnNode joining = contender != null && contender.state == State.WANTED && exhaustedKey == 0 ? contender : null;
        List<OwnNode> reseats = toReseat();
        if (joining != null || !nodes.leaving.isEmpty() || !reseats.isEmpty() || (mustCatchUp && contender != null)) {
            return write(joining, reseats, now);
        }
        if (drained != null) {
            return drained;
        }
        if (contender != null && contender.state == State.FOUND) {
            return new KeyRequest.ReadOrigin(contender);
        }
        return stale && (contender != null || !nodes.holding.isEmpty()) ? list() : null;
    }

    private KeyRequest write(@Nullable OwnNode wanted, List<OwnNode> reseats, long now) {
        boolean deletesAll = nodes.leaving.size() <= MAX_NODES_PER_WRITE;
        List<OwnNode> deletes = List.copyOf(deletesAll ? nodes.leaving : nodes.leaving.subList(0, MAX_NODES_PER_WRITE));
        OwnNode joining = deletesAll ? wanted : null;
        if (joining != null) {
            joining.stem = names.newStem(joining.kind);
            joining.sentAt = now;
            nodes.move(joining, State.CREATING);
        }
        writesSent++;
        mustCatchUp = false;
        boolean createsKey = joining != null && keyVersion == NO_KEY_NODE && deletes.isEmpty() && reseats.isEmpty();
        return new KeyRequest.Write(deletes, reseats, joining, createsKey);
    }

    private List<OwnNode> toReseat() {
        OwnNode contender = nodes.contender();
        // The oldest holder is the first to last.
        if ((contender == null || !contender.lasting) && (nodes.holding.isEmpty() || !nodes.holding.get(0).lasting)) {
            return List.of();
        }
        return nodes.all().stream()
                .filter(OwnNode::needsReseating)
                .limit(MAX_NODES_PER_WRITE)
                .toList();
    }

    private KeyRequest list() {
        stale = false;
        // Any holder may free a permit, and any node may be the last of an exhausted key.
        OwnNode contender = nodes.contender();
        return new KeyRequest.ListChildren(exhaustedKey != 0 || (contender != null && contender.kind.permits() > 1));
    }

    private @Nullable KeyRequest watch() {
        Set<String> wanted = namesToWatch();
        if (watches == null && !wanted.isEmpty()) {
            watches = new KeyWatches();
        }
        return watches == null ? null : watches.watchOnly(wanted);
    }

    /** The nodes that the contender waits for, and our own lasting ones, which somebody might delete by hand. */
    private Set<String> namesToWatch() {
        OwnNode contender = nodes.contender();
        if (contender == null && (nodes.holding.isEmpty() || !nodes.holding.get(0).lasting)) {
            return Set.of();
        }
        Set<String> wanted = new HashSet<>();
        for (OwnNode node : nodes.all()) {
            if (node.lasting && node.hasPlace()) {
                wanted.add(node.name);
            }
        }
        if (contender != null && contender.state == State.WAITING) {
            wanted.addAll(rivals.namesToWatch());
        }
        return wanted;
    }

    // Replies to writes.

    void written(KeyRequest.Write write) {
        activity = Activity.IDLE;
        lastWritten = writesSent;
        write.deletes().forEach(node -> nodes.move(node, State.GONE));
        write.reseats().forEach(node -> node.mayBeHidden = false);
    }

    /** Follows {@link #written}. {@code key} is the key's node as that write left it. */
    void joined(OwnNode node, String name, Stat key, boolean alone) {
        if (unfamiliar) {
            unfamiliar = false;
            guess.learn(key.getCzxid() != key.getMzxid());
        }
        keyVersion = key.getVersion();
        node.name = name;
        node.origin = new NodeOrigin(key.getMzxid(), key.getMtime());
        if (!dropIfExhausted(node, key)) {
            // Nodes of ours that the count leaves out were deleted by hand.
            stale = !alone || !nodes.holding.isEmpty();
            nodes.move(node, stale ? State.QUEUED : State.HOLDING);
        }
    }

    void writeLost(KeyRequest.Write write) {
        activity = Activity.IDLE;
        mustListFirst = true;
        write.deletes().forEach(node -> node.maybeDeleted = true);
        if (write.joining() != null) {
            nodes.move(write.joining(), State.UNSURE);
        }
    }

    /** None of the write has happened. One of the next three events, or {@link #refuseWaiters}, tells why. */
    void notWritten(KeyRequest.Write write) {
        activity = Activity.IDLE;
        if (write.joining() != null) {
            nodes.move(write.joining(), State.WANTED);
        }
    }

    void deleteRefused(OwnNode node, Code code) {
        if (code == Code.NONODE) {
            nodes.vanished(node);
        } else {
            pause(code);
        }
    }

    void reseatRefused(OwnNode node, Code code) {
        if (code == Code.NONODE) {
            nodes.vanished(node);
        } else {
            node.mayBeHidden = false;
            log.warn(
                    "ZooKeeper answered {} when {} was re-seated, so a server that restarts may hide that node and let"
                            + " a second holder in. Let lock nodes be written by their owner.",
                    code,
                    Text.quote(path + "/" + node.name));
        }
    }

    void joinRefused(Code code, boolean createdKey) {
        if (code == Code.NODEEXISTS && createdKey) {
            keyVersion = 0;
        } else if (code == Code.NONODE) {
            keyVersion = NO_KEY_NODE;
        } else {
            refuseWaiters(Unavailable.refused(code, path));
        }
    }

    void keyDeleted(Code code) {
        activity = Activity.IDLE;
        drained = null;
        stale = true;
        if (code == Code.NOAUTH) {
            pause(code);
        }
    }

    // Replies to reads.

    void listed(Reply<Listing> reply) {
        activity = Activity.IDLE;
        if (reply.isOk()) {
            listed(reply.get().children(), reply.get().stat());
        } else if (reply.code() == Code.NONODE) {
            keyVersion = NO_KEY_NODE;
            exhaustedKey = 0;
            mustListFirst = false;
            nodes.reconcile(List.of());
        } else {
            stale = true;
            pauseUnlessLost(reply);
        }
    }

    private void listed(List<String> children, Stat key) {
        if (keyVersion == NO_KEY_NODE) {
            keyVersion = key.getVersion();
        }
        mustListFirst = false;
        listedAfterWrite = lastWritten;
        nodes.reconcile(names.oursAmong(children));
        OwnNode contender = nodes.contender();
        if (exhaustedKey != 0) {
            awaitDraining(children, key);
        } else if (contender != null && contender.state == State.FOUND) {
            dropIfExhausted(contender, key);
        } else if (contender != null && contender.hasPlace()) {
            place(contender, QueueOrder.of(children));
        }
    }

    private void place(OwnNode contender, List<LockNode> queue) {
        int index = 0;
        while (!queue.get(index).name().equals(contender.name)) {
            index++;
        }
        if (index < QueueOrder.holders(queue)) {
            nodes.move(contender, State.HOLDING);
        } else if (nodes.leaving.isEmpty()) {
            meet(Rivals.of(queue, index));
            nodes.move(contender, State.WAITING);
        } else {
            // It may only be behind a node that we are about to delete.
            listAgain();
        }
    }

    void originRead(OwnNode node, Reply<Content> reply) {
        activity = Activity.IDLE;
        if (reply.code() == Code.NONODE) {
            nodes.vanished(node);
        } else if (!reply.isOk()) {
            pauseUnlessLost(reply);
        } else if (node.state == State.FOUND) {
            node.origin = NodeOrigin.of(reply.get().data(), reply.get().stat());
            nodes.move(node, State.QUEUED);
            stale = true;
        }
    }

    // Watches.

    void watchSet(String name, Reply<Content> reply) {
        if (reply.isOk() && watches != null) {
            watches.read(name, reply.get());
            rivalsDescribed = null;
        } else if (!reply.isOk()) {
            childChanged(name);
            if (reply.code() != Code.NONODE && activity == Activity.IDLE) {
                pauseUnlessLost(reply);
            }
        }
    }

    /** The watch on a child has fired, or could not be set. */
    void childChanged(String name) {
        if (watches != null) {
            watches.fired(name);
        }
        if (namesToWatch().contains(name)
                || (nodes.contender() != null && rivals.namesToWatch().contains(name))) {
            listAgain();
        }
    }

    void childrenChanged() {
        if (nodes.contender() != null || exhaustedKey != 0) {
            listAgain();
        }
    }

    /** Has the queue looked at again, as it is from now on. */
    void catchUp() {
        mustCatchUp = true;
        listAgain();
    }

    /** The node ahead may only have given up or been re-seated, so a wake-up is no grant. */
    private void listAgain() {
        stale = true;
        OwnNode contender = nodes.contender();
        if (contender != null && contender.state == State.WAITING) {
            nodes.move(contender, State.QUEUED);
        }
    }

    // The session, and time.

    /** The server may have restarted, so nodes that it may hide are looked for and then re-seated at once. */
    void reconnected() {
        if (watches != null) {
            watches.reconnected();
        }
        childrenChanged();
        for (OwnNode node : nodes.all()) {
            if (node.hasPlace() && node.mayBeHidden) {
                node.lasting = true;
                mustListFirst = true;
            }
        }
    }

    void sessionEnded(String reason) {
        mustListFirst |= nodes.all().stream().anyMatch(node -> node.state != State.WANTED);
        activity = Activity.IDLE;
        watches = null;
        exhaustedKey = 0;
        drained = null;
        nodes.sessionEnded(reason);
    }

    /** Tells holders whose lease has run out. True when there may be something to send. */
    boolean tick(long now, boolean retry) {
        boolean resumes = retry && activity == Activity.PAUSED;
        if (resumes) {
            activity = Activity.IDLE;
        }
        OwnNode contender = nodes.contender();
        boolean aged = contender != null && contender.becomesLasting(now);
        for (OwnNode node : nodes.holding) {
            aged |= node.becomesLasting(now);
            if (node.leaseRanOut(now)) {
                node.loseHolders(Lease.RAN_OUT);
            }
        }
        return resumes || aged;
    }

    // A key that has run out of sequence numbers.

    private boolean dropIfExhausted(OwnNode node, Stat key) {
        if (node.isExhausted()) {
            exhaustedKey = key.getCzxid();
            stale = true;
            meet(Rivals.NONE);
            nodes.giveUp(node);
        }
        return exhaustedKey != 0;
    }

    private void awaitDraining(List<String> children, Stat key) {
        meet(new Rivals(QueueOrder.of(children), null, null));
        if (key.getCzxid() != exhaustedKey) {
            exhaustedKey = 0;
        } else if (children.isEmpty()) {
            drained = new KeyRequest.DeleteKey(key.getVersion());
        } else if (rivals.queue().isEmpty()) {
            stale = true;
            refuseWaiters(Unavailable.because(
                    Text.quote(path) + " has run out of sequence numbers and must be made again, but its child "
                            + Text.quote(children.get(0)) + " is not a lock node. Move that child elsewhere"));
        }
    }

    // How the key stands.

    boolean mayGrant() {
        return !mustListFirst;
    }

    boolean isBehindOthers(LockKind kind) {
        OwnNode contender = nodes.contender();
        if (contender == null || !contender.kind.equals(kind)) {
            return false;
        }
        return exhaustedKey != 0
                ? !stale && !rivals.queue().isEmpty()
                : contender.state == State.WAITING && rivals.areKnown(watches);
    }

    /** Stands for the present moment in {@link #hasLookedSince}. */
    long mark() {
        return writesSent;
    }

    /** Whether the last listing shows all that happened anywhere before {@code mark}. */
    boolean hasLookedSince(long mark) {
        return listedAfterWrite > mark;
    }

    /** Whether nothing is left to do or to hear. */
    boolean isFinished() {
        return nodes.isEmpty()
                && activity != Activity.AWAITING_REPLY
                && !mustListFirst
                && (watches == null || watches.isEmpty());
    }

    /** The version of the key's node as our last write left it, or {@link #NO_KEY_NODE}. */
    int knownVersion() {
        return unfamiliar ? NO_KEY_NODE : keyVersion;
    }

    @Nullable
    Unavailable obstacle() {
        return watches == null ? null : rivals.obstacle(path, watches);
    }

    String describeRivals() {
        if (rivalsDescribed == null) {
            rivalsDescribed = rivals.describe(watches);
        }
        return nodes.contender() == null ? Rivals.NONE.describe(null) : rivalsDescribed;
    }

    void refuseWaiters(Unavailable why) {
        refusal = why;
    }

    /** Why the present waiters cannot have the key, if there has been news of that since the last call. */
    @Nullable
    Unavailable takeRefusal() {
        Unavailable why = refusal;
        refusal = null;
        return why;
    }

    private void meet(Rivals seen) {
        rivals = seen;
        rivalsDescribed = null;
    }

    private void pauseUnlessLost(Reply<?> reply) {
        if (!reply.isLost()) {
            pause(reply.code());
        }
    }

    private void pause(Code code) {
        log.warn("ZooKeeper refused a request for {}: {}", Text.quote(path), code);
        activity = Activity.PAUSED;
        refuseWaiters(Unavailable.refused(code, path));
    }
}
