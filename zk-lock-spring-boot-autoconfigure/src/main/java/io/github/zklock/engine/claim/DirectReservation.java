package io.github.zklock.engine.claim;

import io.github.zklock.engine.claim.Errands.Errand;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.ClaimRecord;
import io.github.zklock.engine.format.NodeMark;
import io.github.zklock.engine.key.KeyTable;
import io.github.zklock.engine.runtime.Clock;
import io.github.zklock.engine.session.GroupCommit;
import io.github.zklock.engine.session.Session;
import io.github.zklock.engine.session.Unavailable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Reserves a key that has no node in one write, with no lock node first. The write creates the key's node, so it succeeds
 * only if nobody is in the queue. Replacing an empty node would do too, but would look like a sweep, after which no
 * snapshot can be shown to be fresh for a new key.
 */
final class DirectReservation implements GroupCommit.Write {

    /** What all such reservations of an engine use. */
    record Setting(Session session, Errands errands, Ledger ledger, KeyTable keys, Clock clock) {}

    interface Listener {

        /** It exists. Its caller still waits if {@code errand} has not ended. */
        void made(Claim claim, long sentAt, Errand errand);

        /** It does not exist and never will. The key may yet be free, which only its queue can tell. */
        void notMade();

        void failed(Unavailable why);

        /** It may exist or yet be made, though its caller has been told of a failure. */
        void leftInDoubt();
    }

    private final Setting setting;
    private final ClaimName name;
    private final ClaimRecord record;
    private final List<ACL> keyAcl;
    private final NewClaim.Acls acls;
    private final Listener listener;
    private final long session;

    private @Nullable Errand errand;
    private List<Op> ops = List.of();
    private int bytes;
    private boolean madeShelf;
    private boolean failed;
    private long sentAt;

    /** The session is ready. */
    DirectReservation(
            Setting setting,
            ClaimName name,
            ClaimRecord record,
            List<ACL> keyAcl,
            NewClaim.Acls acls,
            Listener listener) {
        this.setting = setting;
        this.name = name;
        this.record = record;
        this.keyAcl = keyAcl;
        this.acls = acls;
        this.listener = listener;
        this.session = setting.session().id();
    }

    void start() {
        setting.errands().start(this::attempt, why -> {
            failed = true;
            listener.failed(why);
            if (!ops.isEmpty()) {
                listener.leftInDoubt();
            }
        });
    }

    private void attempt(Errand self) {
        errand = self;
        if (ops.isEmpty()) {
            submit();
            return;
        }
        setting.ledger().look(self, List.of(name), seen -> {
            if (!seen.claims().isEmpty()) {
                listener.made(seen.claims().get(0), sentAt, self);
            } else if (setting.session().id() == session) {
                giveUp();
            } else {
                // A session that only we have given up may still commit its write.
                self.fail(Unavailable.because("its session ended while it was being made"));
            }
        });
    }

    private void submit() {
        Ledger ledger = setting.ledger();
        sentAt = setting.clock().now();
        ops = new ArrayList<>();
        ops.add(Op.create(keyPath(), Ledger.NO_DATA, keyAcl, CreateMode.CONTAINER));
        ops.addAll(NewClaim.seat(
                ledger.nodeOf(record), NodeMark.FIRM.addTo(setting.keys().instanceData()), acls.node()));
        byte[] data = record.encode();
        ops.add(Op.create(ledger.recordOf(name), data, acls.record(), CreateMode.PERSISTENT));
        bytes = GroupCommit.bytesOf(ops) + setting.keys().instanceData().length + data.length;
        setting.errands().submit(this);
    }

    @Override
    public List<Op> ops() {
        return ops;
    }

    @Override
    public int bytes() {
        return bytes;
    }

    @Override
    public String keyPath() {
        return setting.ledger().keyPath(record.key());
    }

    @Override
    public boolean isWrongGuess(Code code, int culprit) {
        return culprit == 0 && code == Code.NODEEXISTS;
    }

    @Override
    public boolean checkGuess(boolean keyExists) {
        if (keyExists) {
            refused(Code.NODEEXISTS, 0);
        }
        return !keyExists;
    }

    @Override
    public void succeeded(List<OpResult> results) {
        // One transaction made the key's node and the record, so they have the same zxid, time and version.
        Stat created = ((OpResult.CreateResult) results.get(0)).getStat();
        setting.keys().nodeWasMade(record.key(), created);
        listener.made(Claim.of(name, record, created), sentAt, errand());
    }

    @Override
    public void lost() {
        if (failed) {
            listener.leftInDoubt();
        } else {
            errand().again();
        }
    }

    @Override
    public void refused(Code code, int culprit) {
        if (failed) {
            return;
        }
        if (code == Code.NONODE
                && culprit == ops.size() - 1
                && !madeShelf
                && setting.session().isReady()) {
            madeShelf = true;
            NewClaim.makeShelf(setting.session(), setting.ledger(), name, acls);
            submit();
        } else {
            giveUp();
        }
    }

    private void giveUp() {
        errand().end();
        listener.notMade();
    }

    private Errand errand() {
        return Objects.requireNonNull(errand);
    }
}
