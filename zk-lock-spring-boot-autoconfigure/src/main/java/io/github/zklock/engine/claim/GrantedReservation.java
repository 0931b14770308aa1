package io.github.zklock.engine.claim;

import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.claim.Errands.Errand;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.ClaimRecord;
import io.github.zklock.engine.key.Heir;
import io.github.zklock.engine.session.Unavailable;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts a reservation in the place of a grant. If that fails, one that was made all the same is released. */
final class GrantedReservation implements NewClaim.Listener {

    private static final Unavailable NODE_LOST =
            Unavailable.because("its node or its session ended while it was being made");

    private final ClaimMaker maker;
    private final Errand errand;
    private final Consumer<Reserved> then;
    private String id = "";
    private @Nullable NewClaim heir;
    private boolean inDoubt;
    private boolean failed;

    GrantedReservation(ClaimMaker maker, Consumer<Reserved> then, Consumer<Unavailable> onFailure) {
        this.maker = maker;
        this.then = then;
        this.errand = maker.errands.start(this::findOut, why -> {
            giveUp();
            onFailure.accept(why);
        });
    }

    @Nullable
    Heir succeed(Heir.Place place, Grant grant, String askedKey, long millis) {
        id = maker.newId(place.serverTime() + millis);
        ClaimName name = ClaimMaker.nameOf(id);
        ClaimRecord record =
                new ClaimRecord(grant.key(), askedKey, name.reservationAt(place.name()), grant.token(), millis);
        heir = failed ? null : maker.heir(name, record, this);
        return heir;
    }

    void foundNoNode() {
        errand.fail(NODE_LOST);
    }

    @Override
    public void made(Claim claim, long sentAt) {
        maker.reserved(new Reserved(id, claim), sentAt, errand, then);
    }

    @Override
    public void inDoubt() {
        inDoubt = true;
        maker.mayHaveMade();
        if (failed) {
            maker.discard(id);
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
            maker.ledger.look(self, List.of(ClaimMaker.nameOf(id)), seen -> {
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
            maker.discard(id);
        }
    }
}
