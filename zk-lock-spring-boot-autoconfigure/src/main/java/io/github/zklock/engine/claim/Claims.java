package io.github.zklock.engine.claim;

import io.github.zklock.engine.call.Calls;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.claim.Errands.Errand;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.ClaimRecord;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.key.ClaimExaminer;
import io.github.zklock.engine.key.Heir;
import io.github.zklock.engine.key.KeyTable;
import io.github.zklock.engine.runtime.Agenda;
import io.github.zklock.engine.runtime.Platform;
import io.github.zklock.engine.session.Session;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Connector;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns grants into claims, and puts the other parts of this package together. */
public final class Claims {

    /** For how long a reservation that nobody was told of is tried to be released, before it is left to run out. */
    private static final Duration TIDYING = Duration.ofMinutes(10);

    /** A write may wait for one session timeout to be sent, and its session may outlive that by another. */
    private static final int SESSIONS_UNTIL_CERTAIN = 3;

    private static final Logger log = LoggerFactory.getLogger(Claims.class);

    /** A new reservation, and the id that only its maker ever learns. */
    public record Reserved(String id, Claim claim) {}

    final Errands errands;
    final Changes changes;
    final OwnClaims own;
    final ClaimSweeper sweeper;

    private final Session session;
    private final Calls calls;
    private final Connector connector;
    private final Platform platform;
    private final Agenda agenda;
    private final Ledger ledger;
    private final Examiner examiner;
    private final DirectReservation.Setting direct;

    /** The last claim that we made. It tells the servers' time well enough for a sweeper's hint. */
    private @Nullable Claim lastMade;

    private long lastMadeAt;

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
        this.session = session;
        this.calls = calls;
        this.connector = connector;
        this.platform = platform;
        this.agenda = agenda;
        this.ledger = new Ledger(root);
        this.errands = new Errands(session, agenda, platform.clock(), connector.settings());
        this.sweeper = new ClaimSweeper(errands, ledger, platform, sweepAfter);
        this.examiner = new Examiner(errands, ledger, sweeper::wake);
        this.own = new OwnClaims(agenda, platform.clock(), examiner);
        this.direct = new DirectReservation.Setting(session, errands, ledger, keys, platform.clock());
        this.changes = new Changes(ledger, own, platform.clock());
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
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos) + 1;
        NewClaim.Listener listener = new NewClaim.Listener() {
            @Override
            public void made(Claim claim, long sentAt) {
                remember(claim, sentAt);
            }

            @Override
            public void inDoubt() {
                sweeper.wake();
            }

            @Override
            public void refused(Unavailable why) {
                log.error(
                        "Lock {} is free before the end of its holdAtLeast: {}.",
                        Text.quote(grant.key()),
                        why.reason());
            }
        };
        calls.bequeath(grant, place -> {
            ClaimName name = nameOf(ClaimName.newId(platform.random(), place.serverTime() + millis));
            String node = name.minimumHoldAt(place.name(), grant.kind());
            return newClaim(name, new ClaimRecord(grant.key(), grant.key(), node, grant.token(), millis), listener);
        });
    }

    /** Releases {@code grant}, which is exclusive, and puts a reservation in its place. */
    void reserve(Grant grant, String askedKey, long millis, Consumer<Reserved> then, Consumer<Unavailable> failed) {
        Reserving reserving = new Reserving(then, failed);
        if (!calls.bequeath(grant, place -> reserving.succeed(place, grant, askedKey, millis))) {
            reserving.errand.fail(Reserving.NODE_LOST);
        }
        calls.release(List.of(grant), false, () -> {});
    }

    /** Reserves {@code key} if it has no node. Otherwise {@code then} gets nothing, and only a grant can tell. */
    void reserveIfFree(
            String key, String askedKey, long millis, Consumer<Optional<Reserved>> then, Consumer<Unavailable> failed) {
        if (lastMade == null || !session.isReady() || direct.keys().mayHaveNode(key)) {
            then.accept(Optional.empty());
            return;
        }
        long serverTime = lastMade.writtenAt()
                + TimeUnit.NANOSECONDS.toMillis(platform.clock().now() - lastMadeAt);
        String id = ClaimName.newId(platform.random(), serverTime + millis);
        ClaimName name = nameOf(id);
        ClaimRecord record =
                new ClaimRecord(key, askedKey, name.firstReservation(), ClaimRecord.TOKEN_OF_CREATION, millis);
        List<ACL> keyAcl;
        NewClaim.Acls acls;
        try {
            keyAcl = connector.aclFor(ledger.keyPath(key));
            acls = aclsOf(name, record);
        } catch (RuntimeException | LinkageError e) {
            failed.accept(Unavailable.aclProviderFailed(e));
            return;
        }
        new DirectReservation(direct, name, record, keyAcl, acls, new Directly(id, then, failed)).start();
    }

    private void discard(String id) {
        errands.start(TIDYING, changes.release(nameOf(id), stood -> {}), why -> {});
    }

    private void remember(Claim claim, long sentAt) {
        lastMade = claim;
        lastMadeAt = sentAt;
        own.remember(claim, sentAt);
        sweeper.add(1);
    }

    private @Nullable NewClaim newClaim(ClaimName name, ClaimRecord record, NewClaim.Listener listener) {
        NewClaim.Acls acls;
        try {
            acls = aclsOf(name, record);
        } catch (RuntimeException | LinkageError e) {
            listener.refused(Unavailable.aclProviderFailed(e));
            return null;
        }
        return new NewClaim(name, record, ledger, session, platform.clock(), acls, listener);
    }

    private NewClaim.Acls aclsOf(ClaimName name, ClaimRecord record) {
        return new NewClaim.Acls(
                connector.aclFor(ledger.nodeOf(record)),
                connector.aclFor(ledger.recordOf(name)),
                connector.aclFor(ledger.shelfOf(name)),
                connector.aclFor(ledger.directory()));
    }

    private static ClaimName nameOf(String id) {
        return Objects.requireNonNull(ClaimName.ofId(id));
    }

    /** One call of {@link #reserveIfFree}. */
    private final class Directly implements DirectReservation.Listener {

        private final String id;
        private final Consumer<Optional<Reserved>> then;
        private final Consumer<Unavailable> failed;

        Directly(String id, Consumer<Optional<Reserved>> then, Consumer<Unavailable> failed) {
            this.id = id;
            this.then = then;
            this.failed = failed;
        }

        @Override
        public void made(Claim claim, long sentAt, Errand errand) {
            remember(claim, sentAt);
            if (errand.end()) {
                then.accept(Optional.of(new Reserved(id, claim)));
            } else {
                discard(id);
            }
        }

        @Override
        public void notMade() {
            then.accept(Optional.empty());
        }

        @Override
        public void failed(Unavailable why) {
            failed.accept(why);
        }

        @Override
        public void leftInDoubt() {
            sweeper.wake();
            discard(id);
            agenda.at(platform.clock().now() + SESSIONS_UNTIL_CERTAIN * session.timeout(), () -> discard(id));
        }
    }

    /** One call of {@link #reserve}. If it fails, a reservation that was made all the same is released. */
    private final class Reserving implements NewClaim.Listener {

        static final Unavailable NODE_LOST =
                Unavailable.because("its node or its session ended while it was being made");

        final Errand errand;
        private final Consumer<Reserved> then;
        private String id = "";
        private @Nullable NewClaim heir;
        private boolean inDoubt;
        private boolean failed;

        Reserving(Consumer<Reserved> then, Consumer<Unavailable> onFailure) {
            this.then = then;
            this.errand = errands.start(this::findOut, why -> {
                giveUp();
                onFailure.accept(why);
            });
        }

        @Nullable
        Heir succeed(Heir.Place place, Grant grant, String askedKey, long millis) {
            id = ClaimName.newId(platform.random(), place.serverTime() + millis);
            ClaimName name = nameOf(id);
            ClaimRecord record =
                    new ClaimRecord(grant.key(), askedKey, name.reservationAt(place.name()), grant.token(), millis);
            heir = failed ? null : newClaim(name, record, this);
            return heir;
        }

        @Override
        public void made(Claim claim, long sentAt) {
            remember(claim, sentAt);
            if (errand.end()) {
                then.accept(new Reserved(id, claim));
            } else {
                discard(id);
            }
        }

        @Override
        public void inDoubt() {
            inDoubt = true;
            sweeper.wake();
            if (failed) {
                discard(id);
            } else {
                errand.again();
            }
        }

        @Override
        public void refused(Unavailable why) {
            errand.fail(why);
        }

        private void findOut(Errand self) {
            if (inDoubt) {
                ledger.look(self, List.of(nameOf(id)), seen -> {
                    if (seen.claims().isEmpty()) {
                        inDoubt = false;
                        self.fail(NODE_LOST);
                    } else {
                        self.end();
                        then.accept(new Reserved(id, seen.claims().get(0)));
                    }
                });
            }
        }

        private void giveUp() {
            failed = true;
            if (heir != null) {
                heir.cancel();
            }
            if (inDoubt) {
                discard(id);
            }
        }
    }
}
