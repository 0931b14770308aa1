package io.github.zklock.bench.peers;

import io.github.zklock.bench.load.Client;
import io.github.zklock.bench.load.Keys;
import io.github.zklock.bench.load.Peer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.springframework.util.Assert;

/** What zk-lock's requests cost by themselves. Each of these serves one kind of load. */
public final class BarePeers {

    private static final String TITLE = "Floor: a bare client";

    public static final Peer NEW_KEYS =
            bare(0, (lock, connection) -> Client.of(connection, lock::onNewKey).preparedBy(() -> fillSweeper(lock)));

    public static final Peer MANY_KEYS =
            bare(Workloads.MANY_KEYS, (lock, connection) -> Client.of(connection, lock::onKnownKey));

    /** For one thread a client. */
    public static final Peer ONE_KEY = bare(1, (lock, connection) -> {
        lock.follow(Keys.ONE.next());
        return Client.of(connection, lock::onFollowedKey);
    });

    /** A counter, and the two looks at the clock that tell whether a lease still runs. */
    public static final Peer RE_ENTRY =
            new Peer(Peer.FLOOR, "Floor: a counter and two lease checks", (site, number) -> {
                AtomicInteger depth = new AtomicInteger();
                long leaseEnd = System.nanoTime() + Workloads.LEASE.toNanos();
                return Client.of(() -> {}, (key, body) -> {
                    depth.incrementAndGet();
                    Assert.state(System.nanoTime() - leaseEnd < 0, "The lease has run out.");
                    body.run();
                    Assert.state(System.nanoTime() - leaseEnd < 0, "The lease has run out.");
                    depth.decrementAndGet();
                });
            });

    private interface Opener {
        Client open(BareLock lock, AutoCloseable connection) throws Exception;
    }

    private BarePeers() {}

    private static Peer bare(int keysWithNodes, Opener opener) {
        return new Peer(Peer.FLOOR, TITLE, (site, number) -> {
            CuratorFramework curator = CuratorPeers.connect(site, number);
            BareLock lock = new BareLock(curator.getZookeeperClient().getZooKeeper());
            if (number == 0) {
                curator.create().creatingParentsIfNeeded().forPath(BareLock.CLOCK);
                lock.createKeys(Workloads.neighbours(0, keysWithNodes));
            }
            return opener.open(lock, () -> {
                try (curator) {
                    lock.close();
                }
            });
        });
    }

    private static void fillSweeper(BareLock lock) {
        for (int made = 0; made < Workloads.KEYS_THAT_FILL_THE_SWEEPER; made += Workloads.KEYS_PER_FILLING_CALL) {
            List<Long> keys = Stream.generate(Keys.NEW::next)
                    .limit(Workloads.KEYS_PER_FILLING_CALL)
                    .toList();
            lock.createKeys(keys);
            keys.forEach(key -> lock.sweepLater(BareLock.path(key)));
        }
    }
}
