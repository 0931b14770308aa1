package io.github.zklock.engine.claim;

import io.github.zklock.LockUnavailableException;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.runtime.EngineLock;
import io.github.zklock.engine.runtime.Guarded;
import io.github.zklock.engine.runtime.Outbox;
import io.github.zklock.engine.session.Unavailable;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * The way to an engine's claims, for any thread. Each future ends within the connection timeout, with {@link
 * LockUnavailableException} if need be, on a thread that must not block.
 */
public final class ClaimDesk {

    /** The most claims that a cluster may have. Each is three znodes on every server's heap. */
    public static final int MOST_CLAIMS = 250_000;

    private final Guarded<Claims> claims;
    private final Outbox outbox;
    private final ClaimSweeper sweeper;

    public ClaimDesk(EngineLock lock, Claims claims, Outbox outbox) {
        this.claims = lock.guard(claims);
        this.outbox = outbox;
        this.sweeper = claims.sweeper;
    }

    /** Throws unless the cluster had room for another claim a few seconds ago. It takes no request. */
    public void requireRoom(String key) {
        if (sweeper.count() >= MOST_CLAIMS) {
            throw new LockUnavailableException(
                    key,
                    "Lock " + Text.quote(key) + " cannot be reserved or held at least: the cluster has "
                            + sweeper.count()
                            + " reservations and minimum holds, and the limit is " + MOST_CLAIMS
                            + ". Make them shorter, or release those that are done with.",
                    null);
        }
    }

    /** Has the release of {@code grant}, which must follow at once, leave its key taken until {@code nanos} from now. */
    public void keepTaken(Grant grant, long nanos) {
        claims.run(all -> all.keepTaken(grant, nanos));
    }

    /** Releases {@code grant}, which is exclusive, and puts a reservation in its place. */
    public CompletableFuture<Reserved> reserve(Grant grant, String askedKey, long millis) {
        CompletableFuture<Reserved> result = new CompletableFuture<>();
        claims.run(all -> all.reserve(grant, askedKey, millis, completing(result), failing(result, grant.key())));
        return result;
    }

    /** Reserves {@code key} in one round trip if it has no node. If the answer is empty, the key may still be free. */
    public CompletableFuture<Optional<Reserved>> reserveIfFree(String key, String askedKey, long millis) {
        CompletableFuture<Optional<Reserved>> result = new CompletableFuture<>();
        claims.run(all -> all.reserveIfFree(key, askedKey, millis, completing(result), failing(result, key)));
        return result;
    }

    /** Makes a reservation last {@code millis} from now. Empty if it no longer stands. */
    public CompletableFuture<Optional<Claim>> renew(ClaimName name, long millis) {
        return run((all, then) -> all.changes.renew(name, millis, then));
    }

    /** Ends a reservation, and tells whether it stood. */
    public CompletableFuture<Boolean> release(ClaimName name) {
        return run((all, then) -> all.changes.release(name, stood -> {
            all.sweeper.add(stood ? -1 : 0);
            then.accept(stood);
        }));
    }

    /** The reservation unless it was ended or removed. It may have run out. */
    public CompletableFuture<Optional<Claim>> find(ClaimName name) {
        return run((all, then) -> all.changes.find(name, then));
    }

    /** The reservation if it stands, which it then does for as long as the caller holds its {@link ClaimName#turnKey}. */
    public CompletableFuture<Optional<Claim>> confirm(Claim found) {
        return run((all, then) -> all.changes.confirm(found, then));
    }

    /** Removes the claim if it has run out or was ended, as it may have while its turn key was held. */
    public void tidy(Claim claim) {
        claims.run(all -> all.own.tidy(claim, 0));
    }

    private <T> CompletableFuture<T> run(BiFunction<Claims, Consumer<T>, Consumer<Errands.Errand>> attempt) {
        CompletableFuture<T> result = new CompletableFuture<>();
        claims.run(all -> all.errands.start(attempt.apply(all, completing(result)), failing(result, "")));
        return result;
    }

    private <T> Consumer<T> completing(CompletableFuture<T> result) {
        return value -> outbox.afterUnlock(() -> result.complete(value));
    }

    private Consumer<Unavailable> failing(CompletableFuture<?> result, String key) {
        String subject = key.isEmpty() ? "The reservation" : "A reservation of " + Text.quote(key);
        return why -> outbox.afterUnlock(() -> result.completeExceptionally(
                new LockUnavailableException(key, subject + " is unavailable: " + why.reason() + ".", why.cause())));
    }
}
