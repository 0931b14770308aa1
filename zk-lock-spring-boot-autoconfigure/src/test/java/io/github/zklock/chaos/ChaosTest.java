package io.github.zklock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.convert.DurationStyle;

/** A short run by default; {@code -Dchaos.duration=20m} makes it a long one. See docs/guarantees.md. */
class ChaosTest {

    /** Begins with lost replies, a killed leader, dropped connections and a worker stopped past its session. */
    private static final String SHORT_FORM_SEED = "9469";

    @Test
    void noRuleIsBrokenWhileFaultsStrike() throws IOException {
        // The short form shares its machine with other builds, where one thread can wait long for a processor.
        boolean shortForm = System.getProperty("chaos.duration") == null;
        Plan plan = new Plan(
                duration("chaos.duration", "15s"),
                Long.parseLong(System.getProperty("chaos.seed", SHORT_FORM_SEED)),
                Integer.parseInt(System.getProperty("chaos.rate", shortForm ? "30" : "100")),
                duration("chaos.slack", shortForm ? "1s" : "100ms"),
                Files.createTempDirectory(Path.of("target").toAbsolutePath(), "chaos-"));

        Report report = new ChaosRun(plan).run();

        Files.writeString(Path.of("target", "chaos-report.txt"), report.toString());
        System.out.println(report);
        assertThat(report.verdict().violations().examples()).as("%s", report).isEmpty();
        assertThat(report.verdict().grants()).as("%s", report).containsOnlyKeys(Workload.values());
    }

    private static Duration duration(String property, String otherwise) {
        return DurationStyle.detectAndParse(System.getProperty(property, otherwise));
    }
}
