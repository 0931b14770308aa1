package io.github.zklock.chaos;

import io.github.zklock.chaos.Event.Call;
import io.github.zklock.chaos.Event.Hold;
import io.github.zklock.chaos.Event.Outcome;
import io.github.zklock.chaos.Event.Pause;
import io.github.zklock.chaos.Event.Write;
import io.github.zklock.chaos.Violations.Rule;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** Runs every check over the journals of a run, in three passes, and counts what happened. */
final class Verdict {

    private final Violations violations;
    private final Map<Workload, Long> grants = new EnumMap<>(Workload.class);
    private final Map<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
    private Duration worstLateness = Duration.ZERO;

    /**
     * What a run leaves behind.
     *
     * @param totals each database row's last value
     * @param nodesLeft the lock nodes that stayed after the faults and the work had stopped
     */
    record Evidence(List<Path> journals, Map<Integer, Long> totals, List<String> nodesLeft) {}

    Verdict(Evidence evidence, Duration slack, Violations violations) {
        this.violations = violations;
        checkHolds(evidence.journals());
        UpdateCheck updates = new UpdateCheck(violations);
        evidence.journals().forEach(journal -> checkCallsAndWrites(journal, slack, updates));
        updates.finish(evidence.totals());
        evidence.nodesLeft().forEach(node -> violations.add(Rule.NO_NODE_LEFT, node));
    }

    Map<Workload, Long> grants() {
        return grants;
    }

    Map<Outcome, Long> outcomes() {
        return outcomes;
    }

    Duration worstLateness() {
        return worstLateness;
    }

    Violations violations() {
        return violations;
    }

    private void checkHolds(List<Path> journals) {
        PriorityQueue<Cursor> cursors = new PriorityQueue<>(
                Comparator.comparingLong(cursor -> cursor.hold().from()));
        journals.forEach(journal -> offerNextHold(Journal.read(journal), cursors));
        HoldCheck check = new HoldCheck(violations);
        for (Cursor earliest = cursors.poll(); earliest != null; earliest = cursors.poll()) {
            check.accept(earliest.hold());
            offerNextHold(earliest.rest(), cursors);
        }
    }

    private static void offerNextHold(Iterator<Event> events, PriorityQueue<Cursor> cursors) {
        while (events.hasNext()) {
            if (events.next() instanceof Hold hold) {
                cursors.add(new Cursor(hold, events));
                return;
            }
        }
    }

    private void checkCallsAndWrites(Path journal, Duration slack, UpdateCheck updates) {
        List<Pause> pauses = new ArrayList<>();
        Journal.read(journal).forEachRemaining(event -> {
            if (event instanceof Pause pause) {
                pauses.add(pause);
            }
        });
        DeadlineCheck deadlines = new DeadlineCheck(journal.getFileName().toString(), pauses, slack, violations);
        Journal.read(journal).forEachRemaining(event -> {
            if (event instanceof Call call) {
                deadlines.accept(call);
                outcomes.merge(call.outcome(), 1L, Long::sum);
                if (call.outcome() == Outcome.GRANTED) {
                    grants.merge(call.workload(), 1L, Long::sum);
                }
            } else if (event instanceof Write write) {
                updates.accept(write);
                outcomes.merge(write.outcome(), 1L, Long::sum);
            }
        });
        if (deadlines.worstLateness().compareTo(worstLateness) > 0) {
            worstLateness = deadlines.worstLateness();
        }
    }

    private record Cursor(Hold hold, Iterator<Event> rest) {}
}
