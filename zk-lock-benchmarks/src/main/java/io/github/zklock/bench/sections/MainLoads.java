package io.github.zklock.bench.sections;

import static io.github.zklock.bench.report.Target.fairShares;
import static io.github.zklock.bench.report.Target.staysBusy;
import static io.github.zklock.bench.report.Target.tailWithin;
import static io.github.zklock.bench.report.Target.times;
import static io.github.zklock.bench.report.Target.timesCurator;
import static io.github.zklock.bench.report.Target.timesEveryRival;

import io.github.zklock.bench.load.Keys;
import io.github.zklock.bench.load.Load;
import io.github.zklock.bench.load.Peer;
import io.github.zklock.bench.peers.BarePeers;
import io.github.zklock.bench.peers.CuratorPeers;
import io.github.zklock.bench.peers.OtherPeers;
import io.github.zklock.bench.peers.OurPeers;
import io.github.zklock.bench.peers.Workloads;
import java.time.Duration;
import java.util.List;

/** The loads of the main tables, and what zk-lock should reach under each. */
final class MainLoads {

    private static final Load ALONE = Load.of(1, 1, Keys.ONE);
    private static final Load FOUR = Load.of(4, 1, Keys.ONE);
    private static final Load HOT_KEY = Load.of(4, 16, Keys.ONE);

    private final List<Peer> readers;
    private final Row newKeys;
    private final Row oneKey;
    private final Row nowAndThen;
    private final Row reads;
    private final Row handOver;
    private final Row manyNewKeys;
    private final Row manyKeys;
    private final Row hotKey;
    private final Row work;

    private MainLoads(List<Peer> locks) {
        readers = locks.contains(OtherPeers.REDISSON)
                ? List.of(OurPeers.READ, CuratorPeers.READ, OtherPeers.REDISSON_READ)
                : List.of(OurPeers.READ, CuratorPeers.READ);
        newKeys = Row.of("1x1-new", "new keys", ALONE.withKeys(Keys.NEW), locks).beside(BarePeers.NEW_KEYS);
        oneKey = Row.of("1x1-one", "one key", ALONE, locks);
        nowAndThen = Row.of("1x1-pause", "one key, 10 ms apart", ALONE.withPause(Duration.ofMillis(10)), locks);
        reads = Row.of("4x1-read", "reads of one key", FOUR, readers);
        handOver = Row.of("4x1-one", "one key", FOUR, locks).beside(BarePeers.ONE_KEY);
        manyNewKeys =
                Row.of("1x64-new", "new keys", Load.of(1, 64, Keys.NEW), locks).beside(BarePeers.NEW_KEYS);
        manyKeys = Row.of("4x16-many", "1,000 keys", HOT_KEY.withKeys(Keys.uniform(Workloads.MANY_KEYS)), locks)
                .beside(BarePeers.MANY_KEYS);
        hotKey = Row.of("4x16-one", "one key", HOT_KEY, locks);
        work = Row.of("4x16-work", "one key, 1 ms of work", HOT_KEY.withWork(Duration.ofMillis(1)), locks);
    }

    static List<Row> onLoopback(List<Peer> locks) {
        MainLoads rows = new MainLoads(locks);
        return List.of(
                rows.newKeys.and(timesCurator(4.5), times(1.4, OtherPeers.REDISSON_FSYNC)),
                rows.oneKey.and(timesCurator(100), timesEveryRival(30, locks)),
                rows.nowAndThen.and(timesCurator(100), timesEveryRival(30, locks)),
                rows.reads.and(timesCurator(100)),
                rows.handOver.and(timesCurator(1.5)),
                rows.manyNewKeys.and(timesEveryRival(2, locks), tailWithin(1)),
                rows.manyKeys.and(timesCurator(3), tailWithin(1)),
                rows.hotKey.and(timesCurator(100), fairShares(), tailWithin(1)),
                rows.work.and(timesCurator(1.4), staysBusy(1), tailWithin(1)));
    }

    static List<Row> distant(List<Peer> locks) {
        MainLoads rows = new MainLoads(locks);
        return List.of(
                rows.newKeys.and(timesEveryRival(1.9, locks)),
                rows.oneKey.and(timesEveryRival(100, locks)),
                rows.nowAndThen.and(timesEveryRival(100, locks)),
                rows.reads.and(timesEveryRival(100, rows.readers)),
                rows.handOver.and(timesCurator(1.85), timesEveryRival(1, locks)),
                rows.manyNewKeys.and(timesEveryRival(2, locks)),
                rows.manyKeys.and(timesEveryRival(2, locks)),
                rows.hotKey);
    }

    static List<Row> unjudged(List<Peer> locks) {
        MainLoads rows = new MainLoads(locks);
        return List.of(
                rows.newKeys, rows.oneKey, rows.reads, rows.handOver, rows.manyNewKeys, rows.manyKeys, rows.hotKey);
    }
}
