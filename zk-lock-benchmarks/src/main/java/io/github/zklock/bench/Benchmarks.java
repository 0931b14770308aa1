package io.github.zklock.bench;

import static java.util.stream.Collectors.joining;

import io.github.zklock.bench.load.Peer;
import io.github.zklock.bench.report.Results;
import io.github.zklock.bench.sections.Catalog;
import io.github.zklock.bench.sections.Plan;
import io.github.zklock.bench.sections.Row;
import io.github.zklock.bench.sections.Section;
import io.github.zklock.bench.sections.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line. */
@Command(
        name = "zk-lock-benchmarks/run",
        sortOptions = false,
        description = "Measures zk-lock beside its peers. With no option: the quick form, which is the main section.")
public final class Benchmarks implements Callable<Integer> {

    private static final String COMMA = "\\s*,\\s*";

    private final List<Section> catalog = Catalog.sections();

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Option(names = "--full", description = "The full form: every section, with more and longer rounds.")
    private boolean full;

    @Option(names = "--section", split = COMMA, splitSynopsisLabel = ",", description = "Only these sections.")
    private List<String> sections = new ArrayList<>();

    @Option(names = "--row", split = COMMA, splitSynopsisLabel = ",", description = "Only these rows.")
    private List<String> rows = new ArrayList<>();

    @Option(names = "--peer", split = COMMA, splitSynopsisLabel = ",", description = "Only these peers.")
    private List<String> peers = new ArrayList<>();

    @Option(names = "--rounds", description = "Turns for each peer in each row: 2, or 3 with --full.")
    private @Nullable Integer rounds;

    @Option(names = "--time", description = "The length of a turn: 700ms, or 1200ms with --full.")
    private @Nullable Duration time;

    @Option(names = "--warm-up", description = "Load for newly started servers: 18s, or 80s with --full.")
    private @Nullable Duration warmUp;

    @Option(names = "--jfr", description = "Write a flight recording of the clients for each turn.")
    private boolean jfr;

    @Option(names = "--server-jvm-option", description = "An option for each ZooKeeper server's JVM.")
    private List<String> serverJvmOptions = new ArrayList<>();

    @Option(names = "--out", description = "The folder for results: ${DEFAULT-VALUE}.")
    private Path out = Path.of("zk-lock-benchmarks", "target", "results");

    @Option(names = "--report", description = "Measure nothing; write the report from the stored results.")
    private boolean reportOnly;

    @Option(names = "--list", description = "List the sections, rows and peers.")
    private boolean list;

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Benchmarks()).registerConverter(Duration.class, DurationStyle::detectAndParse);
    }

    @Override
    public Integer call() throws Exception {
        if (list) {
            catalog.forEach(Benchmarks::describe);
            return 0;
        }
        Results results = new Results(out);
        boolean failed = !reportOnly && measure(select(), plan(), results);
        System.out.println("The report is in " + report(results));
        return failed ? 1 : 0;
    }

    /** Returns whether a peer failed. */
    private boolean measure(List<Section> selected, Plan plan, Results results) throws Exception {
        try (Session session = new Session(plan, results)) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> closeOnExit(session)));
            for (Section section : selected) {
                section.run(session);
                report(results);
            }
            return session.failed();
        }
    }

    private List<Section> select() {
        requireKnown("section", sections, catalog.stream().map(Section::id));
        List<Section> selected = catalog.stream()
                .filter(section -> sections.isEmpty() || sections.contains(section.id()))
                .filter(section -> !sections.isEmpty() || full || section.equals(catalog.get(0)))
                .toList();
        List<Row> offered =
                selected.stream().flatMap(section -> section.rows().stream()).toList();
        requireKnown("row", rows, offered.stream().map(Row::id));
        requireKnown(
                "peer",
                peers,
                offered.stream()
                        .filter(row -> rows.isEmpty() || rows.contains(row.id()))
                        .flatMap(row -> row.peers().stream().map(Peer::id)));
        return selected.stream()
                .filter(section -> rows.isEmpty() || !section.rows().isEmpty())
                .toList();
    }

    private Plan plan() {
        Plan plan = new Plan(
                rows,
                peers,
                Objects.requireNonNullElse(rounds, full ? 3 : 2),
                Objects.requireNonNullElse(time, Duration.ofMillis(full ? 1200 : 700)),
                Objects.requireNonNullElse(warmUp, Duration.ofSeconds(full ? 80 : 18)),
                jfr,
                serverJvmOptions);
        if (plan.rounds() < 1 || plan.time().toMillis() < 10 || plan.warmUp().isNegative()) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--rounds must be at least 1, --time at least 10ms, and --warm-up at least 0s.");
        }
        return plan;
    }

    private Path report(Results results) throws IOException {
        StringBuilder text = new StringBuilder("# Benchmark results\n\nA load is given as clients x threads.\n");
        for (Section section : catalog) {
            section.render(results).ifPresent(body -> text.append("\n## " + section.title() + "\n\n" + body));
        }
        return results.write("results.md", text.toString());
    }

    private void requireKnown(String what, List<String> asked, Stream<String> offered) {
        List<String> known = offered.distinct().toList();
        for (String id : asked) {
            if (!known.contains(id)) {
                throw new ParameterException(
                        spec.commandLine(),
                        "The selection has no " + what + " \"" + id + "\", only " + known + ". --list shows all.");
            }
        }
    }

    private static void describe(Section section) {
        System.out.println(section.id() + ": " + section.title());
        for (Row row : section.rows()) {
            String ids = row.peers().stream().map(Peer::id).collect(joining(","));
            System.out.printf("  %-15s %-42s %s%n", row.id(), row.title(), ids);
        }
    }

    /** Ctrl-C must not leave a server running, or its data behind. */
    private static void closeOnExit(Session session) {
        try {
            session.close();
        } catch (IOException | InterruptedException e) {
            System.err.println("The servers did not stop cleanly: " + e);
        }
    }
}
