package io.github.zklock.scenarios.threads;

import static io.github.zklock.testbed.Patience.LIMIT;
import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.HeldLock;
import io.github.zklock.ZkLock;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@ExtendWith(OutputCaptureExtension.class)
class ShutdownTest {

    @Test
    void requestsThatAreQueuedForAKeyAreServedWhileTheServerDrains(CapturedOutput log) throws Exception {
        App app = App.start(WebApplicationType.SERVLET, Counter.class);
        HeldLock ahead = app.locks().acquireAsync("till", LIMIT).get();
        List<CompletableFuture<HttpResponse<String>>> answers =
                Stream.generate(() -> app.send("/buy")).limit(5).toList();
        app.bean(Counter.class).arrived.await();

        CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close, task -> new Thread(task).start());
        eventually(() -> log.getOut().contains("Commencing graceful shutdown"));
        ahead.close();

        assertThat(answers).map(CompletableFuture::join).map(HttpResponse::body).containsOnly("sold");
        assertThat(closed).succeedsWithin(LIMIT);
    }

    @Test
    void aJobThatTheSchedulerWaitsForKeepsItsKeyPastThePhasesTimeout() throws Exception {
        App app = App.start(WebApplicationType.NONE, Report.class, "spring.lifecycle.timeout-per-shutdown-phase=50ms");
        CuratorFramework zooKeeper = app.bean(CuratorFramework.class);
        Report report = app.bean(Report.class);
        HeldLock lock = report.began().get();

        CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close, task -> new Thread(task).start());

        eventually()
                .during(Duration.ofSeconds(1))
                .atMost(Duration.ofSeconds(20))
                .until(lock::isHeld);
        assertThat(zooKeeper.getChildren().forPath("/locks/report")).hasSize(1);
        report.finish();
        assertThat(closed).succeedsWithin(LIMIT);
    }

    @RestController
    @Import(Till.class)
    static class Counter {

        final CountDownLatch arrived = new CountDownLatch(5);
        final Till till;

        Counter(Till till) {
            this.till = till;
        }

        @GetMapping("/buy")
        String buy() {
            arrived.countDown();
            return till.sell();
        }
    }

    static class Till {

        @ZkLock("till")
        String sell() {
            return "sold";
        }
    }

    @EnableScheduling
    static class Report {

        private final CompletableFuture<HeldLock> began = new CompletableFuture<>();
        private final CountDownLatch finish = new CountDownLatch(1);

        @Bean
        static ThreadPoolTaskScheduler taskScheduler() {
            ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
            scheduler.setWaitForTasksToCompleteOnShutdown(true);
            scheduler.setAwaitTerminationSeconds(60);
            return scheduler;
        }

        @Scheduled(initialDelay = 0)
        @ZkLock("report")
        void write() throws InterruptedException {
            began.complete(HeldLock.current());
            finish.await();
        }

        CompletableFuture<HeldLock> began() {
            return began;
        }

        void finish() {
            finish.countDown();
        }
    }
}
