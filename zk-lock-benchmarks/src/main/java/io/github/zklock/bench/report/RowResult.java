package io.github.zklock.bench.report;

import io.github.zklock.bench.load.Peer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One row's peers, measured in turns in one run.
 *
 * @param method the machine and the settings of that run
 * @param outcomes one for each peer
 */
public record RowResult(String method, List<Outcome> outcomes) {

    /** The peer's outcome, if it has figures. */
    Optional<Outcome> measured(String peer) {
        return outcomes.stream()
                .filter(outcome -> outcome.peer().equals(peer) && outcome.hasFigures())
                .findFirst();
    }

    Optional<Outcome> bestRival() {
        return outcomes.stream()
                .filter(outcome -> Peer.isRival(outcome.peer()) && outcome.hasFigures())
                .max(Comparator.comparingDouble(Outcome::rate));
    }

    /** One peer's rate as a multiple of another's. */
    Optional<Double> ratio(String peer, String other) {
        return measured(peer).flatMap(first -> measured(other).map(second -> first.rate() / second.rate()));
    }
}
