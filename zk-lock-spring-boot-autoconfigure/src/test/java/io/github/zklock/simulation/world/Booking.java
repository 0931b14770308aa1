package io.github.zklock.simulation.world;

import io.github.zklock.LockRequest;
import io.github.zklock.engine.claim.Claim;
import io.github.zklock.engine.claim.ClaimDesk;
import io.github.zklock.engine.claim.Claims;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.simulation.rules.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One reservation, as whoever has its id sees it. It tells the referee for how long the key is promised. */
public final class Booking {

    private final World world;
    private final List<Caller> running = new ArrayList<>();
    private Claims.Reserved made;
    private Call attempt;
    private boolean answered;
    private Runnable onAnswer = () -> {};

    /** In true time. */
    private long promisedUntil;

    /** The earliest end that a change which was under way beside another, or failed, may have set. */
    private long doubtfulEnd = Long.MAX_VALUE;

    private int changesUnderWay;

    /** Makes a single attempt. */
    public Booking(World world, Application on, String key, Duration length) {
        this.world = world;
        Caller caller = on.ask(LockRequest.of(key).waitFor(Duration.ZERO));
        attempt = caller.call;
        caller.onGrant(() -> {
            world.excuseClaimOf(caller);
            promisedUntil = world.stage.now() + length.toNanos();
            caller.reserve(length, reserved -> {
                made = reserved;
                world.referee.promise(attempt, this::stands);
            });
        });
        caller.onEnd(() -> {
            answered = true;
            onAnswer.run();
        });
    }

    public void onAnswer(Runnable action) {
        onAnswer = action;
    }

    /** Waits for the attempt's answer. */
    public boolean awaitMade() {
        world.runUntil("the reservation is answered", () -> answered);
        return wasMade();
    }

    public boolean wasMade() {
        return made != null;
    }

    public Call attempt() {
        return attempt;
    }

    public CompletableFuture<Boolean> renew(Application on, Duration length) {
        long end = world.stage.now() + length.toNanos();
        beginChange(end);
        return on.engine
                .claims()
                .renew(name(), length.toMillis())
                .whenComplete((renewed, failure) -> {
                    if (failure == null && --changesUnderWay == 0) {
                        promisedUntil = renewed.isPresent() ? Math.min(end, doubtfulEnd) : promisedUntil;
                        doubtfulEnd = Long.MAX_VALUE;
                    } else {
                        doubtfulEnd = Math.min(doubtfulEnd, end);
                    }
                })
                .thenApply(Optional::isPresent);
    }

    public CompletableFuture<Boolean> release(Application on) {
        beginChange(0);
        doubtfulEnd = 0;
        return on.engine.claims().release(name());
    }

    /** Gives the call once its body may run, or nothing if it may not. The body ends when the call is released. */
    public CompletableFuture<Optional<Caller>> use(Application on) {
        CompletableFuture<Optional<Caller>> body = new CompletableFuture<>();
        ClaimDesk claims = on.engine.claims();
        Claim found = made.claim();
        on.engine.beFirm(name().turnKey());
        Caller turn = on.ask(LockRequest.of(name().turnKey()).waitFor(Duration.ofSeconds(20)));
        turn.onGrant(() -> {
            var unused = claims.confirm(found).handle((stands, failure) -> {
                on.host.after(0, () -> {
                    if (failure == null && stands.isPresent()) {
                        running.add(turn);
                        world.referee.recheck(attempt);
                        body.complete(Optional.of(turn));
                    } else {
                        turn.release();
                    }
                });
                return null;
            });
        });
        turn.onEnd(() -> {
            body.complete(Optional.empty());
            on.host.after(0, () -> claims.tidy(found));
        });
        return body;
    }

    private void beginChange(long end) {
        changesUnderWay++;
        promisedUntil = Math.min(promisedUntil, end);
    }

    private ClaimName name() {
        return made.claim().name();
    }

    private boolean stands() {
        return world.isBefore(promisedUntil)
                || (running.stream().anyMatch(Caller::isHeld) && !world.referee.isWaived(name().turnKey()));
    }
}
