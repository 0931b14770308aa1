package io.github.zklock.autoconfigure;

import static io.github.zklock.autoconfigure.Startups.assertLocks;
import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.ClusterMonitor;
import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LeaderElection;
import io.github.zklock.LockUnavailableException;
import io.github.zklock.fixture.Cluster;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

class GracefulShutdownTest {

    private static final Duration LONG = Duration.ofMinutes(5);
    private static final Duration SOON = Duration.ofSeconds(20);
    private static final String LONG_GRACE = "spring.lifecycle.timeout-per-shutdown-phase=5m";

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void waitersFailAtOnceWhileAHolderGetsToFinish() throws Exception {
        ConfigurableApplicationContext context = cluster.start(LONG_GRACE);
        HeldLock holder = hold(context);
        CompletableFuture<HeldLock> waiter = locks(context).acquireAsync("k", LONG);

        CompletableFuture<Void> closed = closeInBackground(context);

        assertThat(waiter)
                .failsWithin(SOON)
                .withThrowableOfType(ExecutionException.class)
                .withCauseInstanceOf(LockUnavailableException.class);
        eventually().during(Duration.ofMillis(300)).until(() -> holder.isHeld() && !closed.isDone());
        holder.close();
        assertThat(closed).succeedsWithin(SOON);
        assertThat(cluster.children("/locks/k")).isEmpty();
        assertThat(cluster.children("/monitor")).isEmpty();
    }

    @Test
    void aHolderThatOutlastsTheGracefulPeriodLosesItsLock() throws Exception {
        ConfigurableApplicationContext context = cluster.start("spring.lifecycle.timeout-per-shutdown-phase=100ms");
        HeldLock holder = hold(context);

        context.close();

        assertThat(holder.isHeld()).isFalse();
        assertThat(cluster.children("/locks/k")).isEmpty();
    }

    @Test
    void aLeaderStepsDownInsteadOfDelayingTheShutdown() {
        ConfigurableApplicationContext context = cluster.start(LONG_GRACE);
        LeaderElection election = context.getBean(LeaderElection.class);
        election.standFor("reports");
        eventually().until(() -> election.isLeader("reports"));

        assertThat(closeInBackground(context)).succeedsWithin(SOON);
    }

    @Test
    void stoppingAndStartingTheContextLeavesLocksAndLivenessAlone() throws Exception {
        ConfigurableApplicationContext context = cluster.start(LONG_GRACE);
        HeldLock holder = hold(context);
        CompletableFuture<HeldLock> waiter = locks(context).acquireAsync("k", LONG);

        context.stop();
        context.start();

        assertThat(holder.isHeld()).isTrue();
        holder.close();
        waiter.get().close();
        assertThat(context.getBean(ClusterMonitor.class).instances()).hasSize(1);
    }

    @Test
    void aStoppedContextStillWaitsForItsHoldersWhenItCloses() throws Exception {
        ConfigurableApplicationContext context = cluster.start(LONG_GRACE);
        HeldLock holder = hold(context);
        context.stop();

        CompletableFuture<Void> closed = closeInBackground(context);

        eventually().during(Duration.ofMillis(300)).until(() -> holder.isHeld() && !closed.isDone());
        holder.close();
        assertThat(closed).succeedsWithin(SOON);
    }

    @Test
    void closingAChildContextFailsNoWaiter() throws Exception {
        ConfigurableApplicationContext context = cluster.start();
        HeldLock holder = hold(context);
        CompletableFuture<HeldLock> waiter = locks(context).acquireAsync("k", LONG);

        try (GenericApplicationContext child = new GenericApplicationContext(context)) {
            child.refresh();
        }

        holder.close();
        assertThat(waiter).succeedsWithin(SOON).satisfies(HeldLock::close);
    }

    @Test
    void noThreadIsLeftNotEvenOfTheEmbeddedServer() throws Exception {
        cluster.server(); // Starts the cluster's own threads.
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        ConfigurableApplicationContext context =
                cluster.start("zk.connect-string=", "zk.embedded.enabled=true", "zk.embedded.port=0");
        assertLocks(context);
        hold(context).close();

        context.close();

        eventually()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !before.contains(thread))
                        .isEmpty());
    }

    private static DistributedLockTemplate locks(ConfigurableApplicationContext context) {
        return context.getBean(DistributedLockTemplate.class);
    }

    private static HeldLock hold(ConfigurableApplicationContext context) throws Exception {
        return locks(context).acquireAsync("k", SOON).get();
    }

    private static CompletableFuture<Void> closeInBackground(ConfigurableApplicationContext context) {
        return CompletableFuture.runAsync(context::close, task -> new Thread(task).start());
    }
}
