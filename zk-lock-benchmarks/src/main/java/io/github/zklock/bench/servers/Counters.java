package io.github.zklock.bench.servers;

import java.time.Duration;

/**
 * What an ensemble has done so far, by its own account.
 *
 * @param requests packets received from clients, over all servers
 * @param writes transactions committed
 * @param nodes the size of the tree
 * @param cpu processor time, over all servers
 */
public record Counters(long requests, long writes, long nodes, Duration cpu) {

    public Counters minus(Counters earlier) {
        return new Counters(
                requests - earlier.requests, writes - earlier.writes, nodes - earlier.nodes, cpu.minus(earlier.cpu));
    }
}
