package io.github.zklock.bench.peers;

import io.github.zklock.ZkJob;
import io.github.zklock.bench.servers.Site;
import java.time.Duration;
import java.time.Instant;
import net.javacrumbs.shedlock.core.DefaultLockingTaskExecutor;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockingTaskExecutor;
import net.javacrumbs.shedlock.provider.zookeeper.curator.ZookeeperCuratorLockProvider;
import org.apache.curator.framework.CuratorFramework;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** Instances of an application whose one job has a tick each second. Each has a ZooKeeper session of its own. */
public enum JobPeers {
    OURS("@ZkJob") {
        @Override
        public ConfigurableApplicationContext start(Site site, int number, Runnable body) {
            return Applications.withStarter(site, number)
                    .sources(Ours.class)
                    .properties("zk.monitor.enabled=false")
                    .initializers(
                            (GenericApplicationContext context) -> context.registerBean(Runnable.class, () -> body))
                    .run();
        }
    },
    SHEDLOCK("ShedLock") {
        @Override
        public ConfigurableApplicationContext start(Site site, int number, Runnable body) throws Exception {
            CuratorFramework client = CuratorPeers.connect(site, number);
            return Applications.plain()
                    .sources(Theirs.class)
                    .initializers((GenericApplicationContext context) -> {
                        context.registerBean(Runnable.class, () -> body);
                        context.registerBean(CuratorFramework.class, () -> client);
                    })
                    .run();
        }
    };

    private static final String EACH_SECOND = "* * * * * *";

    public final String title;

    JobPeers(String title) {
        this.title = title;
    }

    /** Starts one instance, whose job runs {@code body}. */
    public abstract ConfigurableApplicationContext start(Site site, int number, Runnable body) throws Exception;

    @EnableScheduling
    static class Ours {

        private final Runnable body;

        Ours(Runnable body) {
            this.body = body;
        }

        @Scheduled(cron = EACH_SECOND)
        @ZkJob("tick")
        public void tick() {
            body.run();
        }
    }

    /** ShedLock's own executor, which is what its annotation calls. */
    @EnableScheduling
    static class Theirs {

        private final Runnable body;
        private final LockingTaskExecutor executor;

        Theirs(Runnable body, CuratorFramework client) {
            this.body = body;
            this.executor = new DefaultLockingTaskExecutor(new ZookeeperCuratorLockProvider(client));
        }

        @Scheduled(cron = EACH_SECOND)
        public void tick() {
            executor.executeWithLock(
                    body, new LockConfiguration(Instant.now(), "tick", Duration.ofSeconds(30), Duration.ofMillis(500)));
        }
    }
}
