package io.github.zklock.chaos;

import io.github.zklock.chaos.Event.Call;
import io.github.zklock.chaos.Event.Pause;
import io.github.zklock.chaos.Violations.Rule;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Checks that one process's calls ended within their limit, not counting the time for which it did not run. */
public final class DeadlineCheck {

    private static final Duration ALWAYS_ON_TIME = Duration.ofSeconds(1);

    private final String process;
    private final Duration slack;
    private final Violations violations;
    private final NavigableMap<Long, Pause> pausesByEnd = new TreeMap<>();
    private long worstLateness;

    public DeadlineCheck(String process, Iterable<Pause> pauses, Duration slack, Violations violations) {
        this.process = process;
        this.slack = slack;
        this.violations = violations;
        pauses.forEach(this::add);
    }

    /** How long a call may take. A short wait may go on until ZooKeeper's first answer. */
    public static Duration limitOf(Duration waitFor, Duration connectionTimeout) {
        return waitFor.compareTo(ALWAYS_ON_TIME) >= 0 ? waitFor : connectionTimeout;
    }

    /** A pause must be known before the calls that it delayed. */
    public void add(Pause pause) {
        pausesByEnd.put(pause.end(), pause);
    }

    void accept(Call call) {
        accept(call, call.start(), call.end(), call.limit());
    }

    public void accept(Object call, long start, long end, long limit) {
        long overrun = end - start - limit;
        if (overrun <= 0) {
            return;
        }
        long lateness = overrun - pausedBetween(start, end);
        worstLateness = Math.max(worstLateness, lateness);
        if (lateness > slack.toNanos()) {
            violations.add(
                    Rule.CALLS_END_ON_TIME,
                    process + " was " + Duration.ofNanos(lateness).toMillis() + " ms late with " + call);
        }
    }

    Duration worstLateness() {
        return Duration.ofNanos(worstLateness);
    }

    private long pausedBetween(long start, long end) {
        return pausesByEnd.tailMap(start, false).values().stream()
                .takeWhile(pause -> pause.start() < end)
                .mapToLong(pause -> Math.min(pause.end(), end) - Math.max(pause.start(), start))
                .sum();
    }
}
