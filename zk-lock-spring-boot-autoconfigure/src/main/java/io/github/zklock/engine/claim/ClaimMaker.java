package io.github.zklock.engine.claim;

import io.github.zklock.engine.claim.Errands.Errand;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.ClaimRecord;
import io.github.zklock.engine.runtime.Agenda;
import io.github.zklock.engine.runtime.Clock;
import io.github.zklock.engine.runtime.Platform;
import io.github.zklock.engine.session.Session;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Connector;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** What all ways to a new claim share: its id and ACLs, the books once it is made, and tidying when nobody hears of it. */
final class ClaimMaker {

    /** For how long a reservation that nobody was told of is tried to be released, before it is left to run out. */
    private static final Duration TIDYING = Duration.ofMinutes(10);

    /** A write may wait for one session timeout to be sent, and its session may outlive that by another. */
    private static final int SESSIONS_UNTIL_CERTAIN = 3;

    final Session session;
    final Errands errands;
    final Ledger ledger;
    final Clock clock;

    private final Changes changes;
    private final OwnClaims own;
    private final ClaimSweeper sweeper;
    private final Connector connector;
    private final RandomGenerator random;
    private final Agenda agenda;

    /** The last claim that we made. It tells the servers' time well enough for a sweeper's hint. */
    private @Nullable Claim lastMade;

    private long lastMadeAt;

    ClaimMaker(
            Session session,
            Errands errands,
            Ledger ledger,
            Changes changes,
            OwnClaims own,
            ClaimSweeper sweeper,
            Connector connector,
            Platform platform,
            Agenda agenda) {
        this.session = session;
        this.errands = errands;
        this.ledger = ledger;
        this.changes = changes;
        this.own = own;
        this.sweeper = sweeper;
        this.connector = connector;
        this.clock = platform.clock();
        this.random = platform.random();
        this.agenda = agenda;
    }

    static ClaimName nameOf(String id) {
        return Objects.requireNonNull(ClaimName.ofId(id));
    }

    String newId(long dueAt) {
        return ClaimName.newId(random, dueAt);
    }

    /** Roughly, in milliseconds. Empty until a claim has been made. */
    OptionalLong serverTime() {
        return lastMade == null
                ? OptionalLong.empty()
                : OptionalLong.of(lastMade.writtenAt() + TimeUnit.NANOSECONDS.toMillis(clock.now() - lastMadeAt));
    }

    /** {@code null} once {@code listener} has been refused. */
    @Nullable
    NewClaim heir(ClaimName name, ClaimRecord record, NewClaim.Listener listener) {
        NewClaim.Acls acls;
        try {
            acls = aclsOf(name, record);
        } catch (RuntimeException | LinkageError e) {
            listener.refused(Unavailable.aclProviderFailed(e));
            return null;
        }
        return new NewClaim(name, record, ledger, session, clock, acls, listener);
    }

    /** Throws whatever the application's ACL provider does, as does {@link #aclOfKey}. */
    NewClaim.Acls aclsOf(ClaimName name, ClaimRecord record) {
        return new NewClaim.Acls(
                connector.aclFor(ledger.nodeOf(record)),
                connector.aclFor(ledger.recordOf(name)),
                connector.aclFor(ledger.shelfOf(name)),
                connector.aclFor(ledger.directory()));
    }

    List<ACL> aclOfKey(String key) {
        return connector.aclFor(ledger.keyPath(key));
    }

    void made(Claim claim, long sentAt) {
        lastMade = claim;
        lastMadeAt = sentAt;
        own.remember(claim, sentAt);
        sweeper.add(1);
    }

    /** Ends {@code errand}, and hands the reservation to its caller if that still waits. */
    void reserved(Reserved reservation, long sentAt, Errand errand, Consumer<Reserved> caller) {
        made(reservation.claim(), sentAt);
        if (errand.end()) {
            caller.accept(reservation);
        } else {
            discard(reservation.id());
        }
    }

    void mayHaveMade() {
        sweeper.wake();
    }

    void discard(String id) {
        errands.start(TIDYING, changes.release(nameOf(id), stood -> {}), why -> {});
    }

    /** For a reservation whose write may yet commit. */
    void discardNowAndLater(String id) {
        discard(id);
        agenda.at(clock.now() + SESSIONS_UNTIL_CERTAIN * session.timeout(), () -> discard(id));
    }
}
