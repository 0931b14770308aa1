package io.github.zklock.engine.claim;

import io.github.zklock.engine.claim.Errands.Errand;
import io.github.zklock.engine.claim.Removal.Outcome;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.runtime.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;

/**
 * What can be done with a reservation by its name. Each method returns an attempt for an errand. Before one says that a
 * reservation has run out, it makes that final, so that a clock which is set back revives none.
 */
final class Changes {

    private final Ledger ledger;
    private final OwnClaims own;
    private final Clock clock;

    Changes(Ledger ledger, OwnClaims own, Clock clock) {
        this.ledger = ledger;
        this.own = own;
        this.clock = clock;
    }

    /** Gives the reservation unless it was ended, whatever the time. */
    Consumer<Errand> find(ClaimName name, Consumer<Optional<Claim>> then) {
        return errand -> look(
                errand,
                name,
                (claim, stands) -> finish(errand, then, Optional.of(claim)),
                () -> finish(errand, then, Optional.empty()));
    }

    /** For a caller that holds the turn key, and so keeps a reservation that stands now from being removed. */
    Consumer<Errand> confirm(Claim found, Consumer<Optional<Claim>> then) {
        return errand -> {
            Runnable over = () -> finish(errand, then, Optional.empty());
            boolean[] stands = new boolean[1];
            Claim[] present = {found};
            look(
                    errand,
                    found.name(),
                    (claim, inTime) -> {
                        present[0] = claim;
                        stands[0] = inTime;
                    },
                    over);
            errand.readAll(List.of(Op.getData(ledger.nodeOf(found.record()))), node -> {
                if (stands[0] && node.get(0) instanceof OpResult.GetDataResult) {
                    finish(errand, then, Optional.of(present[0]));
                } else {
                    ledger.rewrite(errand, present[0], 0, ended -> over.run());
                }
            });
        };
    }

    Consumer<Errand> renew(ClaimName name, long millis, Consumer<Optional<Claim>> then) {
        return errand -> {
            Runnable over = () -> finish(errand, then, Optional.empty());
            recallOrLook(
                    errand,
                    name,
                    (claim, stands) -> {
                        if (stands) {
                            extend(errand, claim, millis, then);
                            return;
                        }
                        Removal.of(claim, ledger, errand, outcome -> {
                            switch (outcome) {
                                case IN_USE -> extend(errand, claim, millis, then);
                                case CHANGED -> errand.again();
                                default -> over.run();
                            }
                        });
                    },
                    over);
        };
    }

    /** Tells whether it stood. One that is gone after a write of ours whose reply was lost counts as released by that. */
    Consumer<Errand> release(ClaimName name, Consumer<Boolean> then) {
        boolean[] unanswered = new boolean[1];
        return errand -> recallOrLook(
                errand,
                name,
                (claim, stands) -> {
                    unanswered[0] = stands;
                    Removal.of(claim, ledger, errand, outcome -> {
                        unanswered[0] = outcome == Outcome.IN_USE;
                        switch (outcome) {
                            case IN_USE -> endInUse(errand, claim, then);
                            case CHANGED -> errand.again();
                            default -> finish(errand, then, stands && outcome == Outcome.REMOVED);
                        }
                    });
                },
                () -> finish(errand, then, unanswered[0]));
    }

    /** The call keeps the key, and removes the claim as it ends; unless it has ended just now. */
    private void endInUse(Errand errand, Claim claim, Consumer<Boolean> then) {
        ledger.rewrite(errand, claim, 0, ended -> {
            ended.ifPresent(over -> own.tidy(over, 0));
            finish(errand, then, ended.isPresent());
        });
    }

    private void extend(Errand errand, Claim claim, long millis, Consumer<Optional<Claim>> then) {
        long sentAt = clock.now();
        ledger.rewrite(errand, claim, millis, renewed -> {
            renewed.ifPresent(written -> own.remember(written, sentAt));
            finish(errand, then, renewed);
        });
    }

    private void recallOrLook(Errand errand, ClaimName name, BiConsumer<Claim, Boolean> found, Runnable over) {
        Claim known = own.take(name);
        if (known != null) {
            found.accept(known, true);
        } else {
            look(errand, name, found, over);
        }
    }

    /** {@code found} also hears whether the reservation's time is still running. */
    private void look(Errand errand, ClaimName name, BiConsumer<Claim, Boolean> found, Runnable over) {
        ledger.look(errand, List.of(name), seen -> {
            if (seen.claims().isEmpty() || seen.claims().get(0).record().wasEnded()) {
                over.run();
            } else {
                found.accept(seen.claims().get(0), seen.claims().get(0).standsAt(seen.now()));
            }
        });
    }

    private static <T> void finish(Errand errand, Consumer<T> then, T result) {
        errand.end();
        then.accept(result);
    }
}
