package io.github.zklock.engine.claim;

import io.github.zklock.engine.claim.Errands.Errand;
import io.github.zklock.engine.claim.Removal.Outcome;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.key.ClaimExaminer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes those of a key's claims that have run out. */
final class Examiner implements ClaimExaminer {

    /** No watch tells of a renewal that shortens a claim, whose instance may then die. */
    private static final long LONGEST_TRUST = TimeUnit.SECONDS.toNanos(1);

    /** Nor does one tell that the instance has died whose call kept a claim past its end. */
    private static final long WHILE_IN_USE = TimeUnit.MILLISECONDS.toNanos(200);

    private static final Logger log = LoggerFactory.getLogger(Examiner.class);

    private final Errands errands;
    private final Ledger ledger;
    private final Runnable onClaimMet;

    Examiner(Errands errands, Ledger ledger, Runnable onClaimMet) {
        this.errands = errands;
        this.ledger = ledger;
        this.onClaimMet = onClaimMet;
    }

    @Override
    public void examine(String key, List<String> nodes, Consumer<Finding> then) {
        onClaimMet.run();
        Map<ClaimName, String> byName = new LinkedHashMap<>();
        nodes.forEach(node -> byName.put(Objects.requireNonNull(ClaimName.ofNode(node)), node));
        errands.start(
                errand -> ledger.look(errand, List.copyOf(byName.keySet()), seen -> {
                    List<Claim> claims = new ArrayList<>(seen.claims());
                    seen.missing()
                            .forEach(name ->
                                    claims.add(Claim.orphan(name, key, Objects.requireNonNull(byName.get(name)))));
                    judge(errand, claims, seen.now(), then);
                }),
                why -> {
                    log.debug(
                            "Could not tell whether the claims on {} have run out: {}", Text.quote(key), why.reason());
                    // Claims that we may not read or remove keep the key busy; silence says nothing.
                    then.accept(new Finding(why.cause() != null, why.cause() != null ? LONGEST_TRUST : WHILE_IN_USE));
                });
    }

    private void judge(Errand errand, List<Claim> claims, long now, Consumer<Finding> then) {
        long untilFirstEnd = claims.stream()
                .filter(claim -> claim.standsAt(now))
                .mapToLong(claim -> TimeUnit.MILLISECONDS.toNanos(claim.endsAt() - now))
                .reduce(LONGEST_TRUST, Math::min);
        List<Claim> over = claims.stream().filter(claim -> !claim.standsAt(now)).toList();
        Removal.of(over, ledger, errand, outcomes -> {
            errand.end();
            then.accept(new Finding(
                    outcomes.stream().allMatch(outcome -> outcome == Outcome.IN_USE),
                    over.isEmpty() ? untilFirstEnd : Math.min(untilFirstEnd, WHILE_IN_USE)));
        });
    }
}
