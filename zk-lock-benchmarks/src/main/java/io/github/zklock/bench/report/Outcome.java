package io.github.zklock.bench.report;

import io.github.zklock.bench.load.Sample;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * What one peer did in one row.
 *
 * @param peer the peer's id
 * @param title the peer's name in the report
 * @param samples one for each round
 * @param problem why the peer has no figures, when it was missing or failed
 */
public record Outcome(
        String peer,
        String title,
        List<Sample> samples,
        @Nullable String problem) {

    boolean hasFigures() {
        return problem == null && !samples.isEmpty();
    }

    /** The median over the rounds. */
    double median(ToDoubleFunction<Sample> figure) {
        double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double rate() {
        return median(Sample::callsPerSecond);
    }

    DoubleSummaryStatistics spread() {
        return samples.stream().mapToDouble(Sample::callsPerSecond).summaryStatistics();
    }

    /** The shares of the round in which an instance got least. */
    List<Double> worstShares() {
        return samples.stream()
                .map(Sample::shares)
                .min(Comparator.comparing(Collections::min))
                .orElseThrow();
    }
}
