package io.github.zklock.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.bench.load.Sample;
import io.github.zklock.bench.report.Outcome;
import io.github.zklock.bench.report.Results;
import io.github.zklock.bench.report.RowResult;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchmarksTest {

    @TempDir
    Path out;

    @Test
    void sectionsOfSeparateRunsCombineIntoOneReport() throws Exception {
        Sample sample = new Sample(1234, 1, 1, 1, 1, 0, List.of(1.0), 0);
        RowResult result = new RowResult("a method", List.of(new Outcome("ours", "zk-lock", List.of(sample), null)));
        new Results(out).saveRow("three", "4x1-one", result);
        new Results(out).saveRow("main", "1x1-new", result);

        assertThat(Benchmarks.commandLine().execute("--report", "--out=" + out)).isZero();

        assertThat(out.resolve("results.md"))
                .content()
                .containsSubsequence("main.svg", "| 1 x 1, new keys | 1,234", "three.svg", "| 4 x 1, one key | 1,234")
                .doesNotContain("Kinds of lock");
        assertThat(out.resolve("main.svg")).isNotEmptyFile();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --section=main, kind | no section "kind"
            --row=zipf           | no row "zipf"
            --peer=ours,Redis    | no peer "Redis"
            --rounds=0           | --rounds must be at least 1
            --time=soon          | 'soon' is not a valid duration
            """)
    void aBadSelectionIsRefusedBeforeAnythingRuns(String option, String message) {
        StringWriter errors = new StringWriter();

        int status = Benchmarks.commandLine().setErr(new PrintWriter(errors)).execute(option, "--out=" + out);

        assertThat(status).isEqualTo(2);
        assertThat(errors.toString()).contains(message);
        assertThat(out).isEmptyDirectory();
    }
}
