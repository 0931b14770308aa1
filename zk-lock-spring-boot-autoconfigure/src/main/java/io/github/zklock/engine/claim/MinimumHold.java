package io.github.zklock.engine.claim;

import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.ClaimRecord;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.key.Heir;
import io.github.zklock.engine.session.Unavailable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The claim that keeps a released key taken for the rest of its {@code holdAtLeast}. */
final class MinimumHold implements NewClaim.Listener {

    private static final Logger log = LoggerFactory.getLogger(MinimumHold.class);

    private final ClaimMaker maker;
    private final Grant grant;
    private final long millis;

    MinimumHold(ClaimMaker maker, Grant grant, long nanos) {
        this.maker = maker;
        this.grant = grant;
        this.millis = TimeUnit.NANOSECONDS.toMillis(nanos) + 1;
    }

    @Nullable
    Heir succeed(Heir.Place place) {
        ClaimName name = ClaimMaker.nameOf(maker.newId(place.serverTime() + millis));
        String node = name.minimumHoldAt(place.name(), grant.kind());
        return maker.heir(name, new ClaimRecord(grant.key(), grant.key(), node, grant.token(), millis), this);
    }

    @Override
    public void made(Claim claim, long sentAt) {
        maker.made(claim, sentAt);
    }

    @Override
    public void inDoubt() {
        maker.mayHaveMade();
    }

    @Override
    public void refused(Unavailable why) {
        log.error("Lock {} is free before the end of its holdAtLeast: {}.", Text.quote(grant.key()), why.reason());
    }
}
