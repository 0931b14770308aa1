package io.github.zklock.scenarios.jobs;

import static io.github.zklock.scenarios.jobs.Apps.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.HeldLock;
import io.github.zklock.ZkJob;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Two instances run every sort of job side by side, one on the scheduler that Boot uses for virtual threads. */
class JobsTest {

    private static final Apps apps = new Apps();
    private static final Map<String, List<Long>> runs = new ConcurrentHashMap<>();
    private static final List<String> faults = new CopyOnWriteArrayList<>();
    private static final AtomicInteger inside = new AtomicInteger();

    private static long began;
    private static ConfigurableApplicationContext first;

    @EnableAsync
    static class Jobs {

        private final JdbcTemplate jdbc;

        Jobs(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Scheduled(cron = "0 0 6 * * *")
        @ZkJob
        public void sendReport() {
            ran("report");
        }

        @Scheduled(cron = "@hourly")
        @Scheduled(cron = "${odd}", zone = "Asia/Kathmandu")
        @Scheduled(cron = "0/2 * * * * *")
        @Scheduled(cron = "-")
        @ZkJob("${spring.application.name}-cron")
        public void everySecond() {
            ran("cron");
        }

        @Scheduled(fixedRate = 250)
        @ZkJob
        @Transactional
        public void count() {
            jdbc.update("UPDATE counter SET n = ?", jdbc.queryForObject("SELECT n FROM counter", Integer.class) + 1);
            HeldLock lock = HeldLock.current();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    ran(lock.isHeld() ? "transactional" : "committed with no lock");
                }
            });
        }

        @Scheduled(fixedRate = 250)
        @ZkJob
        @Async
        public void inTheBackground() {
            ran("async");
        }

        @Scheduled(fixedRate = 250)
        @ZkJob("reactive")
        public Mono<Void> reactive() {
            return Mono.fromRunnable(() -> {
                        if (inside.incrementAndGet() > 1) {
                            faults.add("two at once");
                        }
                    })
                    .then(Mono.delay(Duration.ofMillis(20)))
                    .then(Mono.deferContextual(context -> {
                        inside.decrementAndGet();
                        note(context.get(HeldLock.class).isHeld() ? "mono" : "mono with no lock");
                        return Mono.empty();
                    }));
        }

        @Scheduled(fixedDelay = 250)
        @ZkJob
        public Flux<Integer> stream() {
            return Flux.range(0, 3).doOnComplete(() -> ran("flux"));
        }

        @Scheduled(cron = "-")
        @ZkJob
        public Mono<String> byHand() {
            return Mono.fromSupplier(() -> HeldLock.current().key());
        }

        private static void ran(String job) {
            note(HeldLock.current().key().startsWith("job:") ? job : job + " with no lock");
        }

        private static void note(String job) {
            runs.computeIfAbsent(job, unused -> new CopyOnWriteArrayList<>()).add(System.currentTimeMillis());
        }
    }

    static class Schema {
        Schema(JdbcTemplate jdbc) {
            jdbc.execute("CREATE TABLE IF NOT EXISTS counter AS SELECT 0 AS n");
        }
    }

    static class ThreadPerTask {
        @Bean
        SimpleAsyncTaskScheduler taskScheduler() {
            SimpleAsyncTaskScheduler scheduler = new SimpleAsyncTaskScheduler();
            scheduler.setVirtualThreads(Runtime.version().feature() >= 21);
            scheduler.setClock(Clock.offset(Clock.systemUTC(), Duration.ofMillis(-1300)));
            return scheduler;
        }
    }

    @BeforeAll
    static void start() {
        began = System.currentTimeMillis();
        String[] properties = {"odd=1/2 * * * * *", "spring.datasource.url=jdbc:h2:mem:jobs"};
        first = apps.start(List.of(Schema.class, Jobs.class), properties);
        ConfigurableApplicationContext second =
                apps.start(List.of(Schema.class, Jobs.class, ThreadPerTask.class), properties);
        awaitMoreRuns("cron", 2);
        // The second carries on alone, on the server that it takes over.
        first.close();
        first = second;
        awaitMoreRuns("cron", 2);
    }

    @AfterAll
    static void stop() {
        apps.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"transactional", "async", "mono", "flux"})
    void anIntervalJobRunsUnderItsLockOnceForEachPeriod(String job) {
        awaitMoreRuns(job, 1);
        long start = runs.get(job).get(0);
        assertThat((long) runs.get(job).size())
                .isLessThanOrEqualTo((System.currentTimeMillis() - Math.max(began, start - 500)) / 250 + 1);
        assertThat(runs.keySet()).noneMatch(name -> name.contains("no lock"));
        assertThat(faults).isEmpty();
    }

    @Test
    void repeatedCronExpressionsRunOnceForEachInstant() {
        List<Long> times = List.copyOf(runs.get("cron"));
        assertThat((long) times.size()).isLessThanOrEqualTo((System.currentTimeMillis() - times.get(0)) / 1000 + 2);
    }

    @Test
    void aManualCallRunsAndShowsInTheMetrics() {
        Jobs jobs = first.getBean(Jobs.class);
        jobs.sendReport();
        assertThat(jobs.byHand().block()).isEqualTo("job:shop:" + Jobs.class.getName() + ".byHand");

        MeterRegistry meters = first.getBean(MeterRegistry.class);
        eventually()
                .until(() -> meters.get("zklock.job.last.outcome")
                                .tags("name", "shop:" + Jobs.class.getName() + ".sendReport", "outcome", "succeeded")
                                .gauge()
                                .value()
                        == 1);
    }

    @Test
    void theEmbeddedServerRunsWithoutSnappy() {
        assertThat(ClassUtils.isPresent("org.xerial.snappy.Snappy", null)).isFalse();
    }

    private static void awaitMoreRuns(String job, int more) {
        int before = runs.getOrDefault(job, List.of()).size();
        eventually().until(() -> runs.getOrDefault(job, List.of()).size() >= before + more);
    }
}
