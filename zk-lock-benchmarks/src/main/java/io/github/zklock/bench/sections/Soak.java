package io.github.zklock.bench.sections;

import io.github.zklock.bench.load.Cell;
import io.github.zklock.bench.load.Keys;
import io.github.zklock.bench.load.Load;
import io.github.zklock.bench.load.Sample;
import io.github.zklock.bench.peers.OurPeers;
import io.github.zklock.bench.report.Figures;
import io.github.zklock.bench.report.Table;
import io.github.zklock.bench.servers.Site;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;

/** New keys at full speed for a long time: does the rate hold, and do the server's tree and our heap level off? */
final class Soak {

    private static final int STRETCHES = 10;

    private Soak() {}

    static String measure(Site site, Plan plan) throws Exception {
        Duration stretch = plan.time().multipliedBy(5);
        Table table = new Table("After", "Calls/s", "p99 wait", "Nodes on the server", "Live heap, MB");
        try (Cell cell = new Cell(Load.of(1, 64, Keys.NEW), site)) {
            cell.connect(OurPeers.ANNOTATION);
            table.add("0 s", "", "", nodes(site), liveMegabytes());
            for (int count = 1; count <= STRETCHES; count++) {
                Sample sample = cell.run(stretch);
                table.add(
                        Session.seconds(stretch.multipliedBy(count)),
                        Figures.plain(sample.callsPerSecond()),
                        Figures.time((double) sample.p99WaitNanos()),
                        nodes(site),
                        liveMegabytes());
            }
        }
        return table + "\nOne client with 64 threads. The heap is the whole benchmark JVM's, after a full collection.";
    }

    private static String nodes(Site site) {
        return Figures.plain((double) site.counters().nodes());
    }

    private static String liveMegabytes() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return Figures.plain(memory.getHeapMemoryUsage().getUsed() / 1e6);
    }
}
