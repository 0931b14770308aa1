package io.github.zklock.engine.claim;

import static io.github.zklock.engine.wire.Wire.NO_DATA;

import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.ClaimRecord;
import io.github.zklock.engine.key.Heir;
import io.github.zklock.engine.runtime.Clock;
import io.github.zklock.engine.session.Session;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.data.ACL;

/** A claim on its way to the place of a granted node. */
final class NewClaim implements Heir {

    /** Hears one of these. */
    interface Listener {
        void made(Claim claim, long sentAt);

        /** It exists only if a write whose reply was lost made it. */
        void inDoubt();

        void refused(Unavailable why);
    }

    /** The ACLs of the nodes that it may have to create. */
    record Acls(List<ACL> node, List<ACL> record, List<ACL> shelf, List<ACL> directory) {}

    private static final int MOST_REFUSALS = 3;

    private final ClaimName name;
    private final Ledger ledger;
    private final Session session;
    private final Clock clock;
    private final Acls acls;
    private final Listener listener;
    private final long until;
    private ClaimRecord record;
    private long sentAt;
    private int refusals;

    private boolean wanted = true;

    NewClaim(
            ClaimName name,
            ClaimRecord record,
            Ledger ledger,
            Session session,
            Clock clock,
            Acls acls,
            Listener listener) {
        this.name = name;
        this.record = record;
        this.ledger = ledger;
        this.session = session;
        this.clock = clock;
        this.acls = acls;
        this.listener = listener;
        this.until = clock.now() + TimeUnit.MILLISECONDS.toNanos(record.millis());
    }

    /** No further write will make it. */
    void cancel() {
        wanted = false;
    }

    @Override
    public long until() {
        return until;
    }

    @Override
    public List<Op> ops(byte[] nodeData) {
        sentAt = clock.now();
        if (!ClaimName.isReservation(record.node())) {
            // A minimum hold counts from its grant. The servers round their time down, so this is rounded up.
            wanted &= until - sentAt > 0;
            record = record.lasting(TimeUnit.NANOSECONDS.toMillis(until - sentAt) + 2);
        }

        if (!wanted) {
            return List.of();
        }
        String path = ledger.recordOf(name);
        List<Op> ops = new ArrayList<>(seat(ledger.nodeOf(record), nodeData, acls.node()));
        // Only a change of data tells its time.
        ops.add(Op.create(path, NO_DATA, acls.record(), CreateMode.PERSISTENT));
        ops.add(Op.setData(path, record.encode(), -1));
        return ops;
    }

    /** A server that replays these three lists the node, even if its snapshot had hidden it. */
    static List<Op> seat(String node, byte[] data, List<ACL> acl) {
        return List.of(
                Op.create(node, NO_DATA, acl, CreateMode.PERSISTENT),
                Op.delete(node, -1),
                Op.create(node, data, acl, CreateMode.PERSISTENT));
    }

    /** Requests keep their order, so the next write finds the shelf. */
    static void makeShelf(Session session, Ledger ledger, ClaimName name, Acls acls) {
        create(session, ledger.directory(), acls.directory());
        create(session, ledger.shelfOf(name), acls.shelf());
    }

    @Override
    public boolean refused(Code code) {
        if (code != Code.NONODE || ++refusals > MOST_REFUSALS) {
            listener.refused(Unavailable.refused(code, ledger.shelfOf(name)));
            return false;
        }
        makeShelf(session, ledger, name, acls);
        return true;
    }

    @Override
    public void succeeded(OpResult last) {
        listener.made(Claim.of(name, record, Reply.statOf(last)), sentAt);
    }

    @Override
    public void dropped() {
        listener.inDoubt();
    }

    private static void create(Session session, String path, List<ACL> acl) {
        session.write(List.of(Op.create(path, NO_DATA, acl, CreateMode.PERSISTENT)), reply -> {});
    }
}
