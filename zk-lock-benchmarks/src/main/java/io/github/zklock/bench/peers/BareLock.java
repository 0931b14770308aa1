package io.github.zklock.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/**
 * An exclusive lock that sends zk-lock's requests through ZooKeeper's own client and does nothing else: no Spring, lease,
 * deadline or recovery. It is told what zk-lock must find out, such as whether a key has a node.
 */
final class BareLock implements AutoCloseable {

    static final String ROOT = "/locks";
    static final String CLOCK = ROOT + "/%clock";

    private static final byte[] NO_DATA = {};
    private static final byte[] NODE_DATA =
            "v=1&app=application&address=127.0.0.1&host=localhost&pid=12345&started=1700000000000&lazy=1"
                    .getBytes(UTF_8);
    private static final Comparator<String> BY_NUMBER = Comparator.comparing(ZKPaths::extractSequentialSuffix);
    private static final int IDLE_KEYS = 50_000;
    private static final int SWEPT_TOGETHER = 128;

    private final ZooKeeper client;
    private final BareWrites writes;
    private final String stem = "/_c_" + UUID.randomUUID() + "-lock-";
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final ArrayDeque<Op> sweeps = new ArrayDeque<>();
    private final ConcurrentSkipListSet<String> followed = new ConcurrentSkipListSet<>(BY_NUMBER);
    private volatile @Nullable Thread follower;
    private volatile String followersNode = "";

    BareLock(ZooKeeper client) {
        this.client = client;
        this.writes = new BareWrites(client);
        var unused = timer.scheduleWithFixedDelay(writes::flush, 2, 2, TimeUnit.MILLISECONDS);
    }

    static String path(long key) {
        return ROOT + "/" + Workloads.name(key);
    }

    /** For a key that has no node. */
    void onNewKey(long key, Runnable body) {
        String path = path(key);
        String node = pathOf(writes.commit(createKey(path), join(path)).get(1));
        body.run();
        writes.ride(Op.delete(node, -1));
        sweepLater(path);
    }

    /** For a key that has a node, and may be busy. */
    void onKnownKey(long key, Runnable body) throws KeeperException, InterruptedException {
        String path = path(key);
        List<OpResult> results = writes.commit(join(path), Op.setData(path, NO_DATA, -1));
        String node = pathOf(results.get(0));
        int queued = childrenOf(results.get(1));
        if (queued == 2) {
            queued = childrenOf(writes.commit(Op.setData(path, NO_DATA, -1), Op.check(node, -1))
                    .get(0));
        }
        if (queued > 1) {
            awaitFront(path, ZKPaths.getNodeFromPath(node));
        }
        body.run();
        writes.ride(Op.delete(node, -1));
    }

    /** For one thread, on the key that is being {@linkplain #follow followed}. */
    void onFollowedKey(long key, Runnable body) {
        String path = path(key);
        String node =
                pathOf(writes.commit(join(path), Op.setData(CLOCK, NO_DATA, -1)).get(0));
        followersNode = node;
        follower = Thread.currentThread();
        while (!isFirstInLine()) {
            LockSupport.park();
        }
        follower = null;
        body.run();
        writes.ride(Op.delete(node, -1));
    }

    /** Must come before anybody joins the key's queue. */
    void follow(long key) throws KeeperException, InterruptedException {
        client.addWatch(
                path(key),
                event -> {
                    if (event.getType() == EventType.NodeCreated) {
                        followed.add(event.getPath());
                    } else if (event.getType() == EventType.NodeDeleted) {
                        followed.remove(event.getPath());
                        if (isFirstInLine()) {
                            LockSupport.unpark(follower);
                        }
                    }
                },
                AddWatchMode.PERSISTENT_RECURSIVE);
    }

    /** Makes keys' nodes, with no child. */
    void createKeys(List<Long> keys) {
        writes.commit(keys.stream().map(key -> createKey(path(key))).toArray(Op[]::new));
    }

    void sweepLater(String path) {
        List<Op> group = new ArrayList<>(0);
        synchronized (sweeps) {
            sweeps.add(Op.delete(path, 0));
            for (int i = sweeps.size() > IDLE_KEYS ? SWEPT_TOGETHER : 0; i > 0; i--) {
                group.add(sweeps.remove());
            }
        }
        if (!group.isEmpty()) {
            client.multi(group, (code, none, context, results) -> {}, null);
        }
    }

    @Override
    public void close() {
        timer.shutdown();
    }

    private boolean isFirstInLine() {
        return followersNode.equals(followed.ceiling("0000000000"));
    }

    private void awaitFront(String path, String name) throws KeeperException, InterruptedException {
        while (true) {
            List<String> queue =
                    client.getChildren(path, false).stream().sorted(BY_NUMBER).toList();
            int place = queue.indexOf(name);
            if (place == 0) {
                return;
            }
            CountDownLatch gone = new CountDownLatch(1);
            try {
                client.getData(path + "/" + queue.get(place - 1), event -> gone.countDown(), null);
                gone.await();
            } catch (KeeperException.NoNodeException goneAlready) {
                // The same as its deletion's event.
            }
            if (place == 1) {
                return;
            }
        }
    }

    private Op join(String path) {
        return Op.create(path + stem, NODE_DATA, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL_SEQUENTIAL);
    }

    private static Op createKey(String path) {
        return Op.create(path, NO_DATA, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.CONTAINER);
    }

    private static int childrenOf(OpResult touched) {
        return ((OpResult.SetDataResult) touched).getStat().getNumChildren();
    }

    private static String pathOf(OpResult created) {
        return ((OpResult.CreateResult) created).getPath();
    }
}
