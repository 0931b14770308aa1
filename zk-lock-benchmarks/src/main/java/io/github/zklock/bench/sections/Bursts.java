package io.github.zklock.bench.sections;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockMode;
import io.github.zklock.LockRequest;
import io.github.zklock.bench.peers.Applications;
import io.github.zklock.bench.report.Figures;
import io.github.zklock.bench.servers.Site;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;

/** Thousands of callers that arrive, or are granted, in the same moment. */
final class Bursts {

    private static final int PERMITS = 3000;
    private static final int READERS = 5000;
    private static final Duration WAIT = Duration.ofMinutes(2);

    private Bursts() {}

    static String measure(Site site, Plan plan) {
        try (ConfigurableApplicationContext context =
                Applications.withStarter(site, 0).run()) {
            DistributedLockTemplate locks = context.getBean(DistributedLockTemplate.class);
            takePermits(locks);
            return "%,d callers at once had %,d free permits in %s. %s"
                    .formatted(PERMITS, PERMITS, Figures.time(takePermits(locks)), releaseReaders(locks, plan.time()));
        }
    }

    /** Returns the nanoseconds until the last grant. */
    private static double takePermits(DistributedLockTemplate locks) {
        LockRequest permit = LockRequest.of("permits").permits(PERMITS).waitFor(WAIT);
        long start = System.nanoTime();
        List<HeldLock> held =
                all(Stream.generate(() -> locks.acquireAsync(permit)).limit(PERMITS));
        long nanos = System.nanoTime() - start;
        all(held.stream().map(HeldLock::closeAsync));
        return (double) nanos;
    }

    private static String releaseReaders(DistributedLockTemplate locks, Duration block) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        LockRequest read = LockRequest.of("catalog").mode(LockMode.READ).waitFor(WAIT);
        HeldLock writer = locks.acquireAsync("catalog", WAIT).join();
        List<CompletableFuture<Void>> readers = Stream.generate(() -> locks.acquireAsync(read)
                        .thenCompose(lock -> {
                            LockSupport.parkNanos(TimeUnit.NANOSECONDS.convert(block));
                            return lock.closeAsync();
                        }))
                .limit(READERS)
                .toList();
        int before = threads.getThreadCount();
        threads.resetPeakThreadCount();
        long start = System.nanoTime();
        writer.close();
        all(readers.stream());
        return "%,d queued readers whose callbacks block for %s took %s and %,d more threads."
                .formatted(
                        READERS,
                        Session.seconds(block),
                        Figures.time((double) (System.nanoTime() - start)),
                        threads.getPeakThreadCount() - before);
    }

    /** Starts all before it waits for any. */
    private static <T> List<T> all(Stream<CompletableFuture<T>> calls) {
        return calls.toList().stream().map(CompletableFuture::join).toList();
    }
}
