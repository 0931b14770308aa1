package io.github.zklock.bench.sections;

import io.github.zklock.bench.load.Cell;
import io.github.zklock.bench.load.Keys;
import io.github.zklock.bench.load.Load;
import io.github.zklock.bench.load.Peer;
import io.github.zklock.bench.peers.CuratorPeers;
import io.github.zklock.bench.peers.OurPeers;
import io.github.zklock.bench.report.Figures;
import io.github.zklock.bench.report.Results;
import io.github.zklock.bench.servers.Site;
import io.github.zklock.bench.servers.Topology;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.Version;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One run of the command. Its sections share this JVM and the servers, so that the JIT is paid for once. */
public final class Session implements AutoCloseable {

    private static final List<Load> WARM_UP_LOADS = List.of(
            Load.of(2, 16, Keys.uniform(1000)),
            Load.of(1, 32, Keys.NEW),
            Load.of(4, 2, Keys.ONE),
            Load.of(1, 1, Keys.ONE));

    private final Plan plan;
    private final Results results;
    private final long startedAt = System.nanoTime();
    private final Set<Peer> warmPeers = new HashSet<>();
    private volatile @Nullable Site site;
    private volatile boolean closed;
    private boolean failed;

    public Session(Plan plan, Results results) {
        this.plan = plan;
        this.results = results;
    }

    /** Whether a peer failed. A missing one did not. */
    public boolean failed() {
        return failed;
    }

    @Override
    public void close() throws IOException, InterruptedException {
        closed = true;
        stopServers();
    }

    private synchronized void stopServers() throws IOException, InterruptedException {
        Site running = site;
        site = null;
        if (running != null) {
            running.close();
        }
    }

    Plan plan() {
        return plan;
    }

    Results results() {
        return results;
    }

    /** Warm, empty servers. */
    Site site(Topology topology) throws Exception {
        Site current = site;
        if (current == null || !current.adapt(topology)) {
            Assert.state(!closed, "The run was stopped.");
            stopServers();
            log("Starting and warming up " + topology);
            current = new Site(topology, plan.serverJvmOptions());
            site = current;
            warmUp(current);
        }
        return current;
    }

    /** Warms a peer's own code, the first time that it is met. */
    void warmUpOnce(Peer peer, Load load, Site site, Duration time) throws Exception {
        if (warmPeers.add(peer)) {
            discard(peer, load, site, time);
        }
    }

    void reportFailure(String what, Exception failure) {
        failed = true;
        log(what + " failed");
        failure.printStackTrace();
    }

    void log(String progress) {
        Duration elapsed = Duration.ofNanos(System.nanoTime() - startedAt);
        System.out.printf("%3d:%02d %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), progress);
    }

    /** The machine, as a sentence for the report. */
    static String machine() {
        return "%d cores, %s %s, Java %s, ZooKeeper %s with fsync."
                .formatted(
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.name"),
                        System.getProperty("os.arch"),
                        System.getProperty("java.version"),
                        Version.getVersion().replaceFirst("-.*", ""));
    }

    static String seconds(Duration time) {
        return Figures.plain(time.toMillis() / 1000.0) + " s";
    }

    private void warmUp(Site cold) throws Exception {
        List<Peer> peers = List.of(CuratorPeers.MUTEX, OurPeers.ANNOTATION);
        for (Load load : WARM_UP_LOADS) {
            for (Peer peer : peers) {
                discard(peer, load, cold, plan.warmUp().dividedBy((long) WARM_UP_LOADS.size() * peers.size()));
            }
        }
        warmPeers.addAll(peers);
    }

    private static void discard(Peer peer, Load load, Site site, Duration time) throws Exception {
        if (!time.isZero()) {
            try (Cell cell = new Cell(load, site)) {
                cell.connect(peer);
                cell.run(time);
            }
        }
    }
}
