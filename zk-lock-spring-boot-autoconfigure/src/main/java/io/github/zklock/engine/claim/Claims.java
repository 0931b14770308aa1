package io.github.zklock.engine.claim;

import io.github.zklock.engine.call.Calls;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.ClaimRecord;
import io.github.zklock.engine.key.ClaimExaminer;
import io.github.zklock.engine.key.KeyTable;
import io.github.zklock.engine.runtime.Agenda;
import io.github.zklock.engine.runtime.Platform;
import io.github.zklock.engine.session.Session;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Connector;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Puts the parts of this package together, and starts each way to a new claim. */
public final class Claims {

    final Errands errands;
    final Changes changes;
    final OwnClaims own;
    final ClaimSweeper sweeper;

    private final Calls calls;
    private final KeyTable keys;
    private final Examiner examiner;
    private final ClaimMaker maker;

    /** {@code root} is the path on the wire of the keys' parent. */
    public Claims(
            Session session,
            Calls calls,
            KeyTable keys,
            Connector connector,
            Platform platform,
            Agenda agenda,
            String root,
            Duration sweepAfter) {
        Ledger ledger = new Ledger(root);
        this.calls = calls;
        this.keys = keys;
        this.errands = new Errands(session, agenda, platform.clock(), connector.settings());
        this.sweeper = new ClaimSweeper(errands, ledger, platform, sweepAfter);
        this.examiner = new Examiner(errands, ledger, sweeper::wake);
        this.own = new OwnClaims(agenda, platform.clock(), examiner);
        this.changes = new Changes(ledger, own, platform.clock());
        this.maker = new ClaimMaker(session, errands, ledger, changes, own, sweeper, connector, platform, agenda);
    }

    public ClaimExaminer examiner() {
        return examiner;
    }

    public void tick(long now) {
        sweeper.tick(now);
    }

    /** Sends the writes that have gathered. */
    public void flush() {
        errands.flush();
    }

    public void close() {
        errands.close();
    }

    /** Fails all that is under way. The agenda has been cleared. */
    public void abortAll(Unavailable why) {
        own.forgetAll();
        errands.failAll(why);
        sweeper.rest();
    }

    /** Has the release of {@code grant} leave its key taken until {@code nanos} from now. */
    void keepTaken(Grant grant, long nanos) {
        calls.bequeath(grant, new MinimumHold(maker, grant, nanos)::succeed);
    }

    /** Releases {@code grant}, which is exclusive, and puts a reservation in its place. */
    void reserve(Grant grant, String askedKey, long millis, Consumer<Reserved> then, Consumer<Unavailable> failed) {
        GrantedReservation reservation = new GrantedReservation(maker, then, failed);
        if (!calls.bequeath(grant, place -> reservation.succeed(place, grant, askedKey, millis))) {
            reservation.foundNoNode();
        }
        calls.release(List.of(grant), false, () -> {});
    }

    /** Reserves {@code key} if it has no node. Otherwise {@code then} gets nothing, and only a grant can tell. */
    void reserveIfFree(
            String key, String askedKey, long millis, Consumer<Optional<Reserved>> then, Consumer<Unavailable> failed) {
        OptionalLong now = maker.serverTime();
        if (now.isEmpty() || !maker.session.isReady() || keys.mayHaveNode(key)) {
            then.accept(Optional.empty());
            return;
        }
        String id = maker.newId(now.getAsLong() + millis);
        ClaimName name = ClaimMaker.nameOf(id);
        ClaimRecord record =
                new ClaimRecord(key, askedKey, name.firstReservation(), ClaimRecord.TOKEN_OF_CREATION, millis);
        DirectReservation reservation;
        try {
            reservation = new DirectReservation(maker, keys, id, name, record, then);
        } catch (RuntimeException | LinkageError e) {
            failed.accept(Unavailable.aclProviderFailed(e));
            return;
        }
        reservation.start(failed);
    }
}
