package io.github.zklock.bench.sections;

import io.github.zklock.bench.load.Load;
import io.github.zklock.bench.load.Peer;
import io.github.zklock.bench.report.Target;
import java.util.List;
import java.util.stream.Stream;

/**
 * One load, and the peers that race under it.
 *
 * @param id its name on the command line
 * @param what its keys or kind of lock, in words
 */
public record Row(String id, String what, Load load, List<Peer> peers, List<Target> targets) {

    static Row of(String id, String what, Load load, List<Peer> peers, Target... targets) {
        return new Row(id, what, load, peers, List.of(targets));
    }

    Row and(Target... more) {
        return new Row(
                id,
                what,
                load,
                peers,
                Stream.concat(targets.stream(), Stream.of(more)).toList());
    }

    Row beside(Peer yardstick) {
        return new Row(
                id,
                what,
                load,
                Stream.concat(peers.stream(), Stream.of(yardstick)).toList(),
                targets);
    }

    public String title() {
        String threads = load.threadsOfFirst() == load.threads()
                ? load.clients() + " x " + load.threads()
                : "1 x " + load.threadsOfFirst() + " and " + (load.clients() - 1) + " x " + load.threads();
        return threads + ", " + what;
    }
}
