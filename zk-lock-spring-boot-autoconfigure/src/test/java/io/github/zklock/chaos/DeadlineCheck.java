package io.github.zklock.chaos;

import io.github.zklock.chaos.Event.Call;
import io.github.zklock.chaos.Event.Pause;
import io.github.zklock.chaos.Violations.Rule;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Checks that one process's calls ended within their limit, not counting the time for which it did not run. */
final class DeadlineCheck {

    private final String process;
    private final Duration slack;
    private final Violations violations;
    private final NavigableMap<Long, Pause> pausesByEnd = new TreeMap<>();
    private long worstLateness;

    DeadlineCheck(String process, Iterable<Pause> pauses, Duration slack, Violations violations) {
        this.process = process;
        this.slack = slack;
        this.violations = violations;
        pauses.forEach(pause -> pausesByEnd.put(pause.end(), pause));
    }

    void accept(Call call) {
        long overrun = call.end() - call.start() - call.limit();
        if (overrun <= 0) {
            return;
        }
        long lateness = overrun - pausedDuring(call);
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

    private long pausedDuring(Call call) {
        return pausesByEnd.tailMap(call.start(), false).values().stream()
                .takeWhile(pause -> pause.start() < call.end())
                .mapToLong(pause -> Math.min(pause.end(), call.end()) - Math.max(pause.start(), call.start()))
                .sum();
    }
}
