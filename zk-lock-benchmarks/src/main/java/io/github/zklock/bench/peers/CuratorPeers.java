package io.github.zklock.bench.peers;

import io.github.zklock.bench.load.Client;
import io.github.zklock.bench.load.Peer;
import io.github.zklock.bench.servers.Site;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMultiLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's recipes, on one long-lived client for each instance. */
public final class CuratorPeers {

    /** zk-lock's default, so that all peers have the same. */
    public static final Duration SESSION_TIMEOUT = Duration.ofSeconds(15);

    private static final String ROOT = "/locks/";

    public static final Peer MUTEX = lock("Curator InterProcessMutex", CuratorPeers::mutex);

    public static final Peer READ = readWrite(Workloads.ONLY_READS);
    public static final Peer WRITE = readWrite(Workloads.ONLY_WRITES);
    public static final Peer MOSTLY_READ = readWrite(Workloads.MOSTLY_READS);

    public static final Peer PERMIT = recipe("Curator InterProcessSemaphoreV2", (curator, key, body) -> {
        Lease lease = new InterProcessSemaphoreV2(curator, path(key), Workloads.PERMITS).acquire();
        try (lease) {
            body.run();
        }
    });

    public static final Peer LEADER = recipe("Curator LeaderLatch", (curator, key, body) -> {
        try (LeaderLatch latch = new LeaderLatch(curator, path(key))) {
            latch.start();
            latch.await();
            body.run();
        }
    });

    public static final Peer BUSY = onBusyKey(recipe(MUTEX.title(), (curator, key, body) -> {
        if (mutex(curator, key).acquire(0, TimeUnit.SECONDS)) {
            throw new IllegalStateException("Curator granted a busy key.");
        }
        body.run();
    }));

    public static final Peer RE_ENTRY = new Peer(Peer.CURATOR, MUTEX.title(), (site, number) -> {
        CuratorFramework curator = connect(site, number);
        InterProcessLock mutex = mutex(curator, 0);
        return Client.of(curator, (key, body) -> runUnder(mutex, body)).inside(() -> {
            mutex.acquire();
            return mutex::release;
        });
    });

    private CuratorPeers() {}

    /** Takes {@code count} neighbouring keys at once. */
    public static Peer several(int count) {
        return lock(
                "Curator InterProcessMultiLock",
                (curator, first) -> new InterProcessMultiLock(Workloads.neighbours(first, count).stream()
                        .map(key -> mutex(curator, key))
                        .toList()));
    }

    /** The settings of every peer's Curator client. */
    public static CuratorFrameworkFactory.Builder builder(Site site, int number) {
        return CuratorFrameworkFactory.builder()
                .connectString(site.zooKeeper(number))
                .sessionTimeoutMs((int) SESSION_TIMEOUT.toMillis())
                // The tracker would move the client off the server, or the link, that the site chose for it.
                .ensembleTracker(false)
                .retryPolicy(new ExponentialBackoffRetry(1000, 3));
    }

    /** A connected client. */
    public static CuratorFramework connect(Site site, int number) throws InterruptedException, TimeoutException {
        CuratorFramework curator = builder(site, number).build();
        curator.start();
        if (!curator.blockUntilConnected(1, TimeUnit.MINUTES)) {
            curator.close();
            throw new TimeoutException("Curator did not connect to " + site.zooKeeper(number));
        }
        return curator;
    }

    /** Has another session hold key 0 for as long as the peer's first client lives. Our nodes are Curator's. */
    static Peer onBusyKey(Peer peer) {
        return new Peer(peer.id(), peer.title(), (site, number) -> {
            Client client = peer.connector().connect(site, number);
            if (number > 0) {
                return client;
            }
            CuratorFramework holder = connect(site, number);
            mutex(holder, 0).acquire();
            return Client.of(
                    () -> {
                        try (holder) {
                            client.connection().close();
                        }
                    },
                    client.calls());
        });
    }

    static InterProcessLock mutex(CuratorFramework curator, String key) {
        return new InterProcessMutex(curator, ROOT + key);
    }

    private static InterProcessLock mutex(CuratorFramework curator, long key) {
        return mutex(curator, Workloads.name(key));
    }

    private static String path(long key) {
        return ROOT + Workloads.name(key);
    }

    private static Peer readWrite(double writes) {
        return lock("Curator InterProcessReadWriteLock", (curator, key) -> {
            InterProcessReadWriteLock lock = new InterProcessReadWriteLock(curator, path(key));
            return Workloads.isWrite(writes) ? lock.writeLock() : lock.readLock();
        });
    }

    private static Peer lock(String title, BiFunction<CuratorFramework, Long, InterProcessLock> lockFor) {
        return recipe(title, (curator, key, body) -> runUnder(lockFor.apply(curator, key), body));
    }

    private static Peer recipe(String title, Usage<CuratorFramework> usage) {
        return new Peer(Peer.CURATOR, title, (site, number) -> {
            CuratorFramework curator = connect(site, number);
            return Client.of(curator, usage.on(curator));
        });
    }

    private static void runUnder(InterProcessLock lock, Runnable body) throws Exception {
        lock.acquire();
        try {
            body.run();
        } finally {
            lock.release();
        }
    }
}
