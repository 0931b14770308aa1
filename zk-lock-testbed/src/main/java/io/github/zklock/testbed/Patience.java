package io.github.zklock.testbed;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Bounded waits for something that another process does. */
final class Patience {

    /** Long enough for a JVM to start on a crowded machine. */
    static final Duration LIMIT = Duration.ofMinutes(2);

    private static final long POLL_MILLIS = 20;

    private Patience() {}

    static <T> T await(Duration limit, Supplier<Optional<T>> probe, Supplier<String> failure) {
        long start = System.nanoTime();
        while (true) {
            Optional<T> found = probe.get();
            if (found.isPresent()) {
                return found.get();
            }
            if (System.nanoTime() - start > limit.toNanos()) {
                throw new IllegalStateException(failure.get());
            }
            try {
                Thread.sleep(POLL_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(failure.get(), e);
            }
        }
    }
}
