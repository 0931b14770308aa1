package io.github.zklock.bench.sections;

import static io.github.zklock.bench.report.Target.fairShares;
import static io.github.zklock.bench.report.Target.keepsTheRate;
import static io.github.zklock.bench.report.Target.keyStaysBusy;
import static io.github.zklock.bench.report.Target.nearTheFloor;
import static io.github.zklock.bench.report.Target.noRequest;
import static io.github.zklock.bench.report.Target.tailNoWorseThanCurators;
import static io.github.zklock.bench.report.Target.timesCurator;
import static io.github.zklock.bench.report.Target.twiceEveryRival;
import static io.github.zklock.bench.report.Target.withinATenthOfEachOther;

import io.github.zklock.bench.load.Keys;
import io.github.zklock.bench.load.Load;
import io.github.zklock.bench.load.Peer;
import io.github.zklock.bench.peers.CuratorPeers;
import io.github.zklock.bench.peers.OtherPeers;
import io.github.zklock.bench.peers.OurPeers;
import io.github.zklock.bench.peers.ShopPeers;
import io.github.zklock.bench.report.Target;
import io.github.zklock.bench.servers.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Everything that is measured, in the order in which it runs. */
public final class Catalog {

    private static final Load ALONE = Load.of(1, 1, Keys.ONE);
    private static final Load HOT_KEY = Load.of(4, 16, Keys.ONE);
    private static final Load MANY_KEYS = Load.of(4, 16, Keys.uniform(1000));
    private static final Load CONTENDED = Load.of(4, 8, Keys.ONE);
    private static final List<Peer> MUTEXES = List.of(OurPeers.ANNOTATION, CuratorPeers.MUTEX);

    private Catalog() {}

    public static List<Section> sections() {
        List<Peer> onZooKeeper = plus(MUTEXES, OtherPeers.LOCK4J, OtherPeers.INTEGRATION);
        List<Peer> all = plus(onZooKeeper, OtherPeers.REDISSON, OtherPeers.REDISSON_FSYNC, OurPeers.WITH_METRICS);
        List<Row> main = mainRows(all).stream()
                .map(row -> row.and(keepsTheRate(OurPeers.WITH_METRICS)))
                .toList();
        return List.of(
                new Race("main", "Exclusive locks on one server", Topology.ONE_SERVER, 0.2, main),
                new Race("api", "Ways to call", Topology.ONE_SERVER, apiRows()),
                new Race("kinds", "Kinds of lock", Topology.ONE_SERVER, kindRows()),
                new Race("shapes", "Other loads", Topology.ONE_SERVER, shapeRows()),
                new Race("delay", "A link with 2 ms of delay", Topology.ONE_DISTANT_SERVER, delayRows()),
                new Race("shop", "The shop over HTTP", Topology.ONE_SERVER, 0.6, shopRows()),
                new Study("soak", "New keys at full speed", Soak::measure),
                new Study("monitor", "Joining a cluster", Joins::measure),
                new Study("start-up", "Start-up", StartUp::measure),
                new Study("heartbeats", "Heartbeats of idle instances", Heartbeats::measure),
                new Race("three", "Exclusive locks on three servers", Topology.THREE_SERVERS, mainRows(onZooKeeper)));
    }

    private static List<Row> mainRows(List<Peer> locks) {
        // The floor keeps nobody out, so it is a yardstick only where nobody waits.
        List<Peer> withFloor = plus(locks, OtherPeers.FLOOR);
        Target[] loaded = {twiceEveryRival(locks), tailNoWorseThanCurators()};
        return List.of(
                Row.of("1x1-new", "new keys", Load.of(1, 1, Keys.NEW), withFloor, timesCurator(3.5), nearTheFloor()),
                Row.of(
                        "1x1-one",
                        "one key",
                        ALONE,
                        plus(withFloor, OtherPeers.OUR_REQUESTS),
                        timesCurator(1.3),
                        nearTheFloor()),
                Row.of("4x1-one", "one key", Load.of(4, 1, Keys.ONE), locks, timesCurator(1.3)),
                Row.of("1x64-new", "new keys", Load.of(1, 64, Keys.NEW), withFloor, timesCurator(9))
                        .and(loaded),
                Row.of("4x16-many", "1,000 keys", MANY_KEYS, locks, timesCurator(3))
                        .and(loaded),
                Row.of("1x16-one", "one key", Load.of(1, 16, Keys.ONE), locks, timesCurator(100))
                        .and(loaded),
                Row.of("4x16-one", "one key", HOT_KEY, locks, timesCurator(100), fairShares())
                        .and(loaded),
                Row.of("4x16-work", "one key, 1 ms of work", HOT_KEY.withWork(Duration.ofMillis(1)), locks)
                        .and(timesCurator(1.4), keyStaysBusy(), tailNoWorseThanCurators()));
    }

    private static List<Row> apiRows() {
        List<Peer> calls = List.of(OurPeers.ANNOTATION, OurPeers.TEMPLATE, OurPeers.LOCK_VIEW, OurPeers.ASYNC);
        List<Peer> templates = List.of(OurPeers.ANNOTATION, OurPeers.PROPERTY_PATH, OurPeers.SPEL);
        return List.of(
                Row.of("calls-alone", "one key", ALONE, calls, withinATenthOfEachOther(calls)),
                Row.of("calls-loaded", "1,000 keys", MANY_KEYS, calls, withinATenthOfEachOther(calls)),
                // Local hand-over takes no request, so here the cost of making the key is not hidden by the disk.
                Row.of("templates", "one key, by key template", Load.of(1, 16, Keys.ONE), templates),
                Row.of("re-entry", "re-entry", ALONE, List.of(OurPeers.RE_ENTRY, CuratorPeers.RE_ENTRY), noRequest()));
    }

    private static List<Row> kindRows() {
        List<Row> rows = new ArrayList<>();
        addKind(rows, "read", "reads", CONTENDED, 2, OurPeers.READ, CuratorPeers.READ);
        addKind(rows, "mixed", "9 reads to 1 write", CONTENDED, 2, OurPeers.MOSTLY_READ, CuratorPeers.MOSTLY_READ);
        addKind(rows, "write", "writes", CONTENDED, 2, OurPeers.WRITE, CuratorPeers.WRITE);
        addKind(rows, "permits", "4 permits", CONTENDED, 2, OurPeers.PERMIT, CuratorPeers.PERMIT);
        for (int count : List.of(2, 20, 500)) {
            // A run of neighbours among ten times as many keys: two calls overlap about one time in five.
            Load load = Load.of(count < 500 ? 4 : 2, count < 500 ? 4 : 2, Keys.uniform(10 * count));
            String what = count + " keys at once";
            addKind(rows, "keys" + count, what, load, 2, OurPeers.several(count), CuratorPeers.several(count));
        }
        addKind(rows, "future", "a method that returns a future", CONTENDED, 1, OurPeers.FUTURE, CuratorPeers.MUTEX);
        addKind(rows, "leader", "leader election", Load.of(4, 1, Keys.ONE), 1, OurPeers.LEADER, CuratorPeers.LEADER);
        addKind(rows, "busy", "a failed single attempt", Load.of(4, 4, Keys.ONE), 1, OurPeers.BUSY, CuratorPeers.BUSY);
        return rows;
    }

    private static void addKind(List<Row> rows, String id, String what, Load load, double times, Peer... peers) {
        rows.add(Row.of(id + "-alone", what, ALONE, List.of(peers), timesCurator(1)));
        rows.add(Row.of(id + "-loaded", what, load, List.of(peers), timesCurator(times)));
    }

    private static List<Row> shapeRows() {
        List<Peer> withRedis = plus(MUTEXES, OtherPeers.REDISSON);
        return List.of(
                Row.of("zipf", "10,000 keys, Zipf", Load.of(4, 16, Keys.zipf(10_000)), withRedis),
                Row.of("waiters1000", "one key", Load.of(4, 250, Keys.ONE), MUTEXES),
                // Curator lists the whole queue for each grant, and would take many minutes to drain this one.
                Row.of("waiters10000", "one key", Load.of(4, 2500, Keys.ONE), List.of(OurPeers.ANNOTATION)));
    }

    private static List<Row> delayRows() {
        return List.of(
                Row.of("delay-alone", "one key", ALONE, plus(MUTEXES, OtherPeers.FLOOR)),
                Row.of("delay-many", "1,000 keys", MANY_KEYS, MUTEXES),
                Row.of("delay-one", "one key", HOT_KEY, MUTEXES));
    }

    private static List<Row> shopRows() {
        List<Peer> shops = List.of(ShopPeers.ON_ZK_LOCK, ShopPeers.ON_CURATOR);
        return List.of(
                Row.of("shop-alone", "purchases of one product", ALONE, shops),
                Row.of("shop-loaded", "purchases of one product", Load.of(1, 32, Keys.ONE), shops));
    }

    private static List<Peer> plus(List<Peer> peers, Peer... more) {
        return Stream.concat(peers.stream(), Stream.of(more)).toList();
    }
}
