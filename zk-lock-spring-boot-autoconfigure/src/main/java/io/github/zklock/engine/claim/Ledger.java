package io.github.zklock.engine.claim;

import static io.github.zklock.engine.wire.Wire.NO_DATA;

import io.github.zklock.engine.claim.Errands.Errand;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.ClaimRecord;
import io.github.zklock.engine.format.KeyPaths;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;

/** Reads and writes the records of claims. Only the time of a write that it has just made tells it the time. */
final class Ledger {

    /** So many records with the longest keys fit into one reply, and their paths into one write. */
    static final int BATCH = 40;

    /**
     * What some records said, no earlier than {@code now} on the servers' clock.
     *
     * @param missing those that do not exist. One that this release cannot read is in neither list.
     */
    record Sighting(long now, List<Claim> claims, List<ClaimName> missing) {}

    private final String root;

    Ledger(String root) {
        this.root = root + "/";
    }

    String directory() {
        return root + ClaimName.DIRECTORY;
    }

    String shelfOf(ClaimName name) {
        return root + name.shelfPath();
    }

    String recordOf(ClaimName name) {
        return root + name.recordPath();
    }

    String keyPath(String key) {
        return root + KeyPaths.encode(key);
    }

    String nodeOf(ClaimRecord record) {
        return keyPath(record.key()) + "/" + record.node();
    }

    /** Takes one round trip. The write that tells the time also brings a server that lags up to date for the reads. */
    void look(Errand errand, List<ClaimName> names, Consumer<Sighting> then) {
        long[] now = new long[1];
        tellTime(errand, time -> now[0] = time);
        read(errand, names, sighting -> then.accept(new Sighting(now[0], sighting.claims(), sighting.missing())));
    }

    /** The time is 0 while no claim was ever made. */
    void tellTime(Errand errand, LongConsumer then) {
        errand.write(List.of(Op.setData(directory(), NO_DATA, -1)), reply -> {
            if (reply.isOk() || reply.code() == Code.NONODE) {
                then.accept(reply.isOk() ? Reply.statOf(reply.get().get(0)).getMtime() : 0);
            } else {
                errand.fail(Unavailable.refused(reply.code(), directory()));
            }
        });
    }

    /** Like {@link #look}, with no time. {@code names} is not empty. */
    void read(Errand errand, List<ClaimName> names, Consumer<Sighting> then) {
        Sighting all = new Sighting(0, new ArrayList<>(), new ArrayList<>());
        for (int from = 0; from < names.size(); from += BATCH) {
            List<ClaimName> batch = names.subList(from, Math.min(names.size(), from + BATCH));
            boolean last = from + BATCH >= names.size();
            errand.readAll(
                    batch.stream().map(name -> Op.getData(recordOf(name))).toList(), results -> {
                        if (addTo(all, batch, results, errand) && last) {
                            then.accept(all);
                        }
                    });
        }
    }

    /** Makes the claim last {@code millis} from this write. It begins the errand again if the record has changed. */
    void rewrite(Errand errand, Claim claim, long millis, Consumer<Optional<Claim>> then) {
        ClaimRecord record = claim.record().lasting(millis);
        List<Op> ops = List.of(
                Op.setData(recordOf(claim.name()), record.encode(), claim.version()), Op.check(nodeOf(record), -1));
        errand.write(ops, reply -> {
            switch (reply.code()) {
                case OK ->
                    then.accept(Optional.of(Claim.of(
                            claim.name(), record, Reply.statOf(reply.get().get(0)))));
                case NONODE -> then.accept(Optional.empty());
                case BADVERSION -> errand.again();
                default -> errand.fail(Unavailable.refused(reply.code(), recordOf(claim.name())));
            }
        });
    }

    private boolean addTo(Sighting all, List<ClaimName> names, List<OpResult> results, Errand errand) {
        for (int i = 0; i < names.size(); i++) {
            if (results.get(i) instanceof OpResult.GetDataResult node) {
                ClaimRecord record = ClaimRecord.decode(node.getData());
                if (record != null) {
                    all.claims().add(Claim.of(names.get(i), record, node.getStat()));
                }
                continue;
            }
            Code code = Code.get(((OpResult.ErrorResult) results.get(i)).getErr());
            if (code != Code.NONODE) {
                errand.fail(Unavailable.refused(code, recordOf(names.get(i))));
                return false;
            }
            all.missing().add(names.get(i));
        }
        return true;
    }
}
