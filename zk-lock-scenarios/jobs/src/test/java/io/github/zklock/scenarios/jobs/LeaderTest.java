package io.github.zklock.scenarios.jobs;

import static io.github.zklock.scenarios.jobs.Apps.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.ClusterMonitor;
import io.github.zklock.HeldLock;
import io.github.zklock.LeaderElection;
import io.github.zklock.ZkLeader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

class LeaderTest {

    private final Apps apps = new Apps();

    record Reindex(Runnable work) {}

    static class Indexer {

        private final AtomicInteger sweeps = new AtomicInteger();
        private final AtomicInteger reactiveSweeps = new AtomicInteger();
        private final AtomicInteger starts = new AtomicInteger();

        @Scheduled(fixedDelay = 20)
        @ZkLeader("indexer")
        public void sweep() {
            sweeps.incrementAndGet();
        }

        @Scheduled(fixedDelay = 20)
        @ZkLeader("${role:indexer}")
        public Mono<Integer> sweepReactively() {
            return Mono.fromSupplier(reactiveSweeps::incrementAndGet);
        }

        @EventListener(ApplicationReadyEvent.class)
        @ZkLeader("indexer")
        public void onReady() {
            starts.incrementAndGet();
        }

        @EventListener
        @ZkLeader("indexer")
        public void on(Reindex event) {
            event.work().run();
        }

        List<Integer> counts() {
            return List.of(starts.get(), sweeps.get(), reactiveSweeps.get());
        }
    }

    @AfterEach
    void stop() {
        apps.close();
    }

    @Test
    void onlyTheLeaderRunsItsMethodsAndItKeepsTheRoleWhileOneRuns() {
        ConfigurableApplicationContext first = apps.start(List.of(Indexer.class));
        ConfigurableApplicationContext second = apps.start(List.of(Indexer.class), "spring.application.name=billing");
        Indexer leader = first.getBean(Indexer.class);
        Indexer other = second.getBean(Indexer.class);
        LeaderElection election = second.getBean(LeaderElection.class);
        ClusterMonitor monitor = second.getBean(ClusterMonitor.class);

        int sweeps = leader.counts().get(1);
        eventually()
                .until(() ->
                        leader.counts().get(1) > sweeps + 3 && !leader.counts().contains(0));
        assertThat(other.counts()).containsOnly(0);
        assertThat(monitor.instances()).hasSize(2);
        assertThat(monitor.instances("shop"))
                .containsExactly(election.leader("indexer").orElseThrow());

        AtomicBoolean ran = new AtomicBoolean();
        first.publishEvent(new Reindex(() -> {
            first.getBean(LeaderElection.class).withdraw("indexer");
            eventually().during(Duration.ofMillis(300)).until(() -> !election.isLeader("indexer"));
            ran.set(HeldLock.current().isHeld());
        }));
        assertThat(ran).isTrue();

        eventually().until(() -> other.counts().get(1) > 0 && other.counts().get(2) > 0);
        assertThat(election.leader("indexer")).contains(monitor.self());
        assertThat(monitor.instances("billing")).containsExactly(monitor.self());
    }
}
