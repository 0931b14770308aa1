package io.github.zklock.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits that only a fault, and never a busy machine, makes run out. */
final class Patient {

    static final Duration LIMIT = Duration.ofSeconds(60);

    private Patient() {}

    static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5));
    }

    static <T> T get(CompletableFuture<T> future) {
        return future.copy().orTimeout(LIMIT.toMillis(), MILLISECONDS).join();
    }
}
