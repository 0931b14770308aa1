package io.github.zklock.chaos;

import io.github.zklock.chaos.Verdict.Evidence;
import io.github.zklock.faults.Inspector;
import io.github.zklock.testbed.ChildJvm;
import io.github.zklock.testbed.Ensemble;
import io.github.zklock.testbed.Relay;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The processes of a run: three servers, a database and three workers. */
final class Cluster implements AutoCloseable {

    /** A server that is cut off goes on answering for five ticks, which is longer than a session. */
    static final Duration TICK = Duration.ofSeconds(1);

    private static final int WORKERS = 3;

    private final Ensemble ensemble = Ensemble.ofThree()
            .tick(TICK)
            .set("initLimit", "5")
            .fsync(false)
            .relayPeers()
            .mainClass(SkewedServer.class)
            .start();
    private final Counters.Database database = new Counters.Database();
    private final List<WorkerProcess> workers;
    private final List<ChildJvm> stopped = new ArrayList<>();

    Cluster(Plan plan, Consumer<String> log) {
        workers = IntStream.rangeClosed(1, WORKERS)
                .mapToObj(number -> new WorkerProcess(number, plan, ensemble.servers(), database.url(), log))
                .toList();
    }

    Ensemble ensemble() {
        return ensemble;
    }

    List<WorkerProcess> workers() {
        return workers;
    }

    void awaitWorkers() {
        workers.forEach(worker -> worker.process().awaitLine(Worker.WORKING));
    }

    /** By how much the leader's clock is ahead of this machine's. */
    Duration leadersSkew() {
        try (Inspector inspector = new Inspector(ensemble.directConnectString())) {
            Instant before = Instant.now();
            return Duration.between(before, inspector.serverTime());
        }
    }

    void stop(ChildJvm process) {
        process.stop();
        stopped.add(process);
    }

    /** Ends every fault. {@code replaceWorkers} is false where a dead worker would be a finding. */
    void heal(boolean replaceWorkers) {
        stopped.forEach(ChildJvm::resume);
        stopped.clear();
        for (WorkerProcess worker : workers) {
            for (Relay link : worker.links()) {
                link.delay(Duration.ZERO);
                link.heal();
            }
            if (replaceWorkers && !worker.process().isAlive()) {
                worker.start();
                worker.process().awaitLine(Worker.WORKING);
            }
        }
        ensemble.heal();
    }

    /** Ends the work, and looks for nodes while the workers' sessions live: their end would hide an orphan. */
    Evidence finish() {
        workers.forEach(worker -> worker.process().send("finish"));
        workers.forEach(worker -> worker.process().awaitLine(Worker.IDLE));
        List<String> nodesLeft;
        try (Inspector inspector = new Inspector(ensemble.directConnectString())) {
            nodesLeft = inspector.nodesLeftAfter(Worker.SESSION.multipliedBy(5));
        }
        workers.forEach(WorkerProcess::close);
        List<Path> journals =
                workers.stream().flatMap(worker -> worker.journals().stream()).toList();
        return new Evidence(journals, database.counters().totals(), nodesLeft);
    }

    @Override
    public void close() {
        workers.forEach(WorkerProcess::close);
        database.close();
        ensemble.close();
    }
}
