package io.github.zklock.bench.sections;

import com.google.common.math.Quantiles;
import io.github.zklock.bench.peers.JobPeers;
import io.github.zklock.bench.report.Figures;
import io.github.zklock.bench.report.Table;
import io.github.zklock.bench.servers.Counters;
import io.github.zklock.bench.servers.Site;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.springframework.context.ConfigurableApplicationContext;

/** What one tick of a job costs, among a few instances and among many. */
final class Ticks {

    private static final int WARM_UP_SECONDS = 10;
    private static final int SECONDS = 30;

    private Ticks() {}

    static String measure(Site site, Plan plan) throws Exception {
        Table table = new Table(
                "Instances", "Job", "Runs", "From tick to body, p50", "Slowest", "Requests/tick", "Writes/tick");
        for (int size : List.of(3, 100)) {
            for (JobPeers peer : JobPeers.values()) {
                table.add(measure(site, peer, size));
                site.clear();
            }
        }
        return table + "\n" + SECONDS + " ticks of an empty job, one each second, with all instances in one JVM. The"
                + " requests and writes include the sessions' heartbeats. ShedLock uses its ZooKeeper provider.";
    }

    private static String[] measure(Site site, JobPeers peer, int size) throws Exception {
        List<Integer> lateness = new CopyOnWriteArrayList<>();
        List<ConfigurableApplicationContext> instances = new ArrayList<>();
        try {
            for (int number = 0; number < size; number++) {
                instances.add(peer.start(
                        site, number, () -> lateness.add(Instant.now().get(ChronoField.NANO_OF_SECOND))));
            }
            // It starts and ends between two ticks.
            TimeUnit.MILLISECONDS.sleep(WARM_UP_SECONDS * 1000 + 900 - System.currentTimeMillis() % 1000);
            lateness.clear();
            Counters before = site.counters();
            TimeUnit.MILLISECONDS.sleep(SECONDS * 1000);
            List<Integer> nanos = List.copyOf(lateness);
            Counters used = site.counters().minus(before);
            return new String[] {
                Figures.plain(size),
                peer.title,
                Figures.plain(nanos.size()),
                Figures.time(Quantiles.median().compute(nanos)),
                Figures.time(Collections.max(nanos)),
                Figures.plain(used.requests() / (double) SECONDS),
                Figures.plain(used.writes() / (double) SECONDS)
            };
        } finally {
            instances.forEach(ConfigurableApplicationContext::close);
        }
    }
}
