package io.github.zklock.bench.peers;

import com.baomidou.lock.annotation.Lock4j;
import com.baomidou.lock.executor.ZookeeperLockExecutor;
import com.baomidou.lock.spring.boot.autoconfigure.LockAutoConfiguration;
import io.github.zklock.bench.load.Client;
import io.github.zklock.bench.load.Peer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import org.apache.curator.framework.CuratorFramework;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.integration.zookeeper.lock.ZookeeperLockRegistry;
import org.springframework.util.Assert;

/** The exclusive locks of other libraries. */
public final class OtherPeers {

    private static final List<String> FSYNC = List.of("--appendonly", "yes", "--appendfsync", "always");

    public static final Peer LOCK4J = new Peer("lock4j", "lock4j on ZooKeeper", (site, number) -> {
        CuratorFramework curator = CuratorPeers.connect(site, number);
        ConfigurableApplicationContext context = Applications.plain()
                .sources(LockAutoConfiguration.class, Lock4jService.class)
                // The same wait as ours: its default of 3 s would fail calls on a slow machine.
                .properties("lock4j.acquire-timeout=30000")
                .initializers((GenericApplicationContext beans) -> {
                    beans.registerBean(CuratorFramework.class, () -> curator);
                    beans.registerBean(ZookeeperLockExecutor.class);
                })
                .run();
        return Client.of(context, context.getBean(Lock4jService.class)::call);
    });

    public static final Peer INTEGRATION = new Peer("integration", "Spring Integration", (site, number) -> {
        CuratorFramework curator = CuratorPeers.connect(site, number);
        ZookeeperLockRegistry registry = new ZookeeperLockRegistry(curator);
        return Client.of(
                () -> {
                    registry.destroy();
                    curator.close();
                },
                (key, body) -> Workloads.runUnder(registry.obtain(Workloads.name(key)), body));
    });

    public static final Peer REDISSON = redisson("redisson", "Redisson, no fsync", List.of());

    public static final Peer REDISSON_FSYNC = redisson("redisson-fsync", "Redisson, appendfsync always", FSYNC);

    public static final Peer REDISSON_READ = redisson(
            "redisson",
            "Redisson, no fsync",
            List.of(),
            (redisson, key) -> redisson.getReadWriteLock(key).readLock());

    public static final Peer REDISSON_LEASE =
            connected("redisson", "Redisson, no fsync", List.of(), OtherPeers::leased);

    public static final Peer REDISSON_LEASE_FSYNC =
            connected("redisson-fsync", "Redisson, appendfsync always", FSYNC, OtherPeers::leased);

    private OtherPeers() {}

    private static void leased(RedissonClient redisson, long key, Runnable body) throws InterruptedException {
        Lock lock = tryLease(redisson.getLock(Workloads.name(key)));
        body.run();
        lock.unlock();
    }

    private static Lock tryLease(RLock lock) throws InterruptedException {
        Assert.state(lock.tryLock(0, Workloads.LEASE.toMillis(), TimeUnit.MILLISECONDS), "The key was busy.");
        return lock;
    }

    private static Peer redisson(String id, String title, List<String> serverSettings) {
        return redisson(id, title, serverSettings, RedissonClient::getLock);
    }

    private static Peer redisson(
            String id, String title, List<String> serverSettings, BiFunction<RedissonClient, String, Lock> lockFor) {
        return connected(
                id,
                title,
                serverSettings,
                (redisson, key, body) -> Workloads.runUnder(lockFor.apply(redisson, Workloads.name(key)), body));
    }

    private static Peer connected(String id, String title, List<String> serverSettings, Usage<RedissonClient> usage) {
        return new Peer(id, title, (site, number) -> {
            Config config = new Config();
            config.useSingleServer().setAddress(site.redis(serverSettings));
            RedissonClient redisson = Redisson.create(config);
            return Client.of(() -> redisson.shutdown(0, 2, TimeUnit.SECONDS), usage.on(redisson));
        });
    }

    /** The bean that lock4j guards. */
    public static class Lock4jService {
        @Lock4j(name = "product", keys = "#id")
        public void call(long id, Runnable body) {
            body.run();
        }
    }
}
