package io.github.zklock.bench.load;

import io.github.zklock.bench.servers.Counters;
import io.github.zklock.bench.servers.Site;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * One peer's clients, connected for one load. Closing the cell ends their sessions and empties the servers, so the next
 * peer pays for nothing that this one left.
 */
public final class Cell implements AutoCloseable {

    private static final long LONGEST_WAIT_NANOS = Duration.ofMinutes(10).toNanos();
    private static final int DIGITS = 2;
    private static final int FEW_THREADS = 4;
    private static final int MOST_SETTLING_STEPS = 12;

    /** The part of the time that a compiler at rest may still work. */
    private static final double RESTING = 0.05;

    private final Load load;
    private final Site site;
    private final List<Client> clients = new ArrayList<>();

    public Cell(Load load, Site site) {
        this.load = load;
        this.site = site;
    }

    /** Opens the load's number of clients. */
    public void connect(Peer peer) throws Exception {
        for (int number = 0; number < load.clients(); number++) {
            clients.add(peer.connector().connect(site, number));
        }
    }

    /** Skips the cheap beginning of a load of new keys, in which a client has no old ones to delete yet. */
    public void reachSteadyState() {
        if (load.keys().equals(Keys.NEW)) {
            clients.forEach(client -> client.beforeNewKeys().run());
        }
    }

    /**
     * Runs the load off the clock, with no pauses, until the JIT compiler has rested for one {@code step}. New clients bring
     * new classes, such as Spring's proxies.
     */
    public void settle(Duration step) throws RunnerException {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        for (int i = 0; i < MOST_SETTLING_STEPS; i++) {
            long before = compiler.getTotalCompilationTime();
            run(load.withPause(Duration.ZERO), step);
            if (compiler.getTotalCompilationTime() - before <= RESTING * (double) step.toMillis()) {
                return;
            }
        }
    }

    /** Runs the load for one JMH iteration. */
    public Sample run(Duration time) throws RunnerException {
        return run(load, time);
    }

    private Sample run(Load shape, Duration time) throws RunnerException {
        List<Histogram> waits = Stream.<Histogram>generate(() -> new AtomicHistogram(LONGEST_WAIT_NANOS, DIGITS))
                .limit(clients.size())
                .toList();
        LongAdder worked = new LongAdder();
        boolean fewRivals = load.clients() > 1 && load.totalThreads() <= FEW_THREADS;
        CountDownLatch yetToCall = new CountDownLatch(fewRivals ? load.totalThreads() : 0);
        List<Caller> callers = IntStream.range(0, load.totalThreads())
                .map(load::clientOf)
                .mapToObj(client -> new Caller(clients.get(client), shape, waits.get(client), worked, yetToCall))
                .toList();
        LockBenchmark.callers = callers;
        Counters before = site.counters();
        RunResult result = iterate(time);
        Counters used = site.counters().minus(before);
        LockBenchmark.callers = List.of();

        Histogram allWaits = new Histogram(LONGEST_WAIT_NANOS, DIGITS);
        waits.forEach(allWaits::add);
        double calls = (double) allWaits.getTotalCount();
        double nanos = span(callers);
        Result<?> allocated = result.getSecondaryResults().get("gc.alloc.rate.norm");
        return new Sample(
                calls / nanos * 1e9,
                allWaits.getValueAtPercentile(50),
                allWaits.getValueAtPercentile(99),
                used.requests() / calls,
                // JMH leaves the figure out when nothing was allocated.
                allocated == null ? 0 : allocated.getScore(),
                used.nodes() / calls,
                waits.stream().map(client -> client.getTotalCount() / calls).toList(),
                worked.doubleValue() / nanos);
    }

    /**
     * From the first call's start to the last call's end, less the pauses. JMH's own score adds up rates that each thread measured over
     * its own span, which credits a lock that starves threads with many times the grants that it made.
     */
    private static double span(List<Caller> callers) {
        long start = callers.stream().mapToLong(Caller::startedAt).min().orElseThrow();
        long end = callers.stream().mapToLong(Caller::finishedAt).max().orElseThrow();
        return end
                - start
                - callers.stream().mapToLong(Caller::paused).average().orElseThrow();
    }

    private RunResult iterate(Duration time) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include(LockBenchmark.class.getName())
                        .mode(Mode.Throughput)
                        .forks(0)
                        .threads(load.totalThreads())
                        .syncIterations(false)
                        .warmupIterations(0)
                        .measurementIterations(1)
                        .measurementTime(TimeValue.milliseconds(time.toMillis()))
                        .timeout(TimeValue.minutes(2))
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
    }

    @Override
    public void close() throws Exception {
        Connections.closeTogether(clients.stream().map(Client::connection).toList());
        site.clear();
    }
}
