package io.github.zklock.bench.sections;

import java.time.Duration;
import java.util.List;

/**
 * What to measure within a section, and for how long.
 *
 * @param rows the ids of the rows; empty for all
 * @param peers the ids of the peers; empty for all
 * @param rounds how many turns each peer gets in each row
 * @param time the length of a turn; every other length follows from it, but for the warm-up
 * @param warmUp how long newly started servers are loaded before anything is timed
 * @param jfr whether each turn gets a flight recording
 * @param serverJvmOptions added to each ZooKeeper server's command line
 */
public record Plan(
        List<String> rows,
        List<String> peers,
        int rounds,
        Duration time,
        Duration warmUp,
        boolean jfr,
        List<String> serverJvmOptions) {

    boolean wantsRow(String id) {
        return rows.isEmpty() || rows.contains(id);
    }

    boolean wantsPeer(String id) {
        return peers.isEmpty() || peers.contains(id);
    }
}
