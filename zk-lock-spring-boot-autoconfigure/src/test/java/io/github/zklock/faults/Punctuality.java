package io.github.zklock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.testbed.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Holds a call to a time limit in a way that a busy machine does not fail. */
final class Punctuality {

    private static final Duration SLACK = Duration.ofMillis(100);

    /** Less than the distance between any two limits that could be mistaken for each other. */
    private static final Duration SLACK_WHEN_BUSY = Duration.ofMillis(1800);

    private static final int TRIALS = 8;

    private Punctuality() {}

    /** Repeats a trial until one ends within 100 ms of the limit. None may be far past it. */
    static void assertWithin(Duration limit, Supplier<Duration> trial) {
        List<Duration> times = new ArrayList<>();
        Duration time;
        do {
            time = trial.get();
            times.add(time);
            assertThat(time).as("one of %s", times).isLessThan(limit.plus(SLACK_WHEN_BUSY));
        } while (time.compareTo(limit.plus(SLACK)) > 0 && times.size() < TRIALS);
        assertThat(time).as("the last of %s", times).isLessThanOrEqualTo(limit.plus(SLACK));
    }

    static Duration time(Runnable call) {
        long start = System.nanoTime();
        call.run();
        return Duration.ofNanos(System.nanoTime() - start);
    }

    /** Makes the calls side by side, each on a new thread, and returns the longest time. */
    static Duration slowest(List<Runnable> calls) {
        return calls.stream()
                .map(call -> CompletableFuture.supplyAsync(() -> time(call), task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(Patience::get)
                .max(Duration::compareTo)
                .orElseThrow();
    }
}
