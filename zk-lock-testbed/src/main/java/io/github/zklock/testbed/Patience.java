package io.github.zklock.testbed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** How tests wait: for so long that only a fault, and never a busy machine, makes the time run out. */
public final class Patience {

    public static final Duration LIMIT = Duration.ofMinutes(1);

    /** Long enough for a JVM to start on a crowded machine. */
    static final Duration FOR_A_PROCESS = LIMIT.multipliedBy(2);

    private Patience() {}

    /** Polls on the caller's thread, and leaves other threads' exceptions alone: they may be another test's. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(LIMIT)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10));
    }

    /** Names {@code what} did not happen when the time runs out. */
    public static ConditionFactory eventually(String what) {
        return eventually().alias(what);
    }

    public static void eventually(Callable<Boolean> condition) {
        eventually().until(condition);
    }

    public static <T> T get(CompletableFuture<T> future) {
        return future.copy().orTimeout(LIMIT.toMillis(), MILLISECONDS).join();
    }

    /** Waits for another process. {@code failure} is asked last, so it can quote that process's output. */
    static <T> T find(Duration limit, Callable<Optional<T>> probe, Supplier<String> failure) {
        try {
            return eventually()
                    .atMost(limit)
                    .pollInterval(Duration.ofMillis(20))
                    .until(probe, Optional::isPresent)
                    .orElseThrow();
        } catch (ConditionTimeoutException e) {
            throw new IllegalStateException(failure.get(), e);
        }
    }
}
