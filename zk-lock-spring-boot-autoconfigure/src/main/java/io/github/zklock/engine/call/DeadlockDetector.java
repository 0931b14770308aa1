package io.github.zklock.engine.call;

import io.github.zklock.LockKind;
import io.github.zklock.engine.format.QueueOrder;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.key.Claimant;
import io.github.zklock.engine.key.KeyQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds threads of this instance that wait for each other. Only a thread that waits while it holds a key is looked at,
 * and only from the timer, so other calls pay nothing.
 *
 * <p>The victim is the one whose deadline comes first. Its wait is sure to fail, whereas any other might still be
 * granted once that deadline has broken the cycle.
 */
final class DeadlockDetector {

    /** A wait stays blocked while at least {@code needed} of the waits in {@code behind} do. */
    private record Blocked(List<Acquisition> behind, int needed) {}

    private Set<Acquisition> suspects = new LinkedHashSet<>();

    void suspect(Acquisition wait) {
        suspects.add(wait);
    }

    void clear() {
        suspects = new LinkedHashSet<>();
    }

    /** Ends one wait that can never be granted, and tells whether there was one. */
    boolean breakOneCycle() {
        suspects.removeIf(Acquisition::isDone);
        Map<Acquisition, Blocked> stuck = waitsReachableFromSuspects();
        // A wait that nobody is behind cannot be on a cycle.
        stuck.keySet()
                .retainAll(stuck.values().stream()
                        .flatMap(blocked -> blocked.behind().stream())
                        .collect(Collectors.toSet()));
        while (keepOnlyStuck(stuck)) {
            Acquisition first = Collections.min(stuck.keySet(), (a, b) -> Long.signum(a.deadline() - b.deadline()));
            List<Acquisition> cycle = cycleThrough(first, stuck);
            if (!cycle.isEmpty()) {
                first.fail(first.awaitedKey(), Failures.deadlock(describe(cycle)));
                return true;
            }
            stuck.remove(first);
        }
        return false;
    }

    private Map<Acquisition, Blocked> waitsReachableFromSuspects() {
        Map<Acquisition, Blocked> waits = new LinkedHashMap<>();
        Map<KeyQueue, QueueView> views = new HashMap<>();
        ArrayDeque<Acquisition> open = new ArrayDeque<>(suspects);
        while (!open.isEmpty()) {
            Acquisition wait = open.remove();
            Ticket awaited = wait.awaited();
            if (awaited != null && !waits.containsKey(wait)) {
                Blocked blocked =
                        views.computeIfAbsent(awaited.queue, QueueView::new).blockersOf(awaited);
                waits.put(wait, blocked);
                open.addAll(blocked.behind());
            }
        }
        return waits;
    }

    /** What one key's waiters wait for, worked out once for all of them. */
    private static final class QueueView {

        private final Set<LockKind> heldAs = new HashSet<>();
        private final List<Acquisition> waitsOfHolders = new ArrayList<>();
        private final Map<Ticket, Ticket> otherKindAhead = new HashMap<>();

        QueueView(KeyQueue queue) {
            for (Ticket holder : queue.holders().map(Ticket.class::cast).toList()) {
                CallerThread caller = holder.caller();
                heldAs.add(holder.kind());
                if (caller != null && caller.waitingFor != null && !holder.acquisition.mayGiveUp(holder)) {
                    waitsOfHolders.add(caller.waitingFor);
                }
            }
            Ticket previous = null;
            Ticket other = null;
            for (Claimant claimant : queue.waiters()) {
                Ticket waiter = (Ticket) claimant;
                if (previous != null && !QueueOrder.share(previous.kind(), waiter.kind())) {
                    other = previous;
                }
                if (other != null) {
                    otherKindAhead.put(waiter, other);
                }
                previous = waiter;
            }
        }

        Blocked blockersOf(Ticket ticket) {
            if (heldAs.stream().anyMatch(kind -> !QueueOrder.share(kind, ticket.kind()))) {
                return new Blocked(waitsOfHolders, 1);
            }
            // A reader could join the holders, but not pass the writer that waits for them.
            Ticket ahead = otherKindAhead.get(ticket);
            if (ahead != null && !ahead.acquisition.mayGiveUp(ahead)) {
                return new Blocked(List.of(ahead.acquisition), 1);
            }
            int permits = ticket.kind().permits();
            return new Blocked(permits > 1 ? waitsOfHolders : List.of(), permits);
        }
    }

    /** Drops every wait that can end by itself, and tells whether any is left. */
    private static boolean keepOnlyStuck(Map<Acquisition, Blocked> waits) {
        boolean dropped = true;
        while (dropped) {
            dropped = waits.values()
                    .removeIf(blocked ->
                            blocked.behind().stream().filter(waits::containsKey).count() < blocked.needed());
        }
        return !waits.isEmpty();
    }

    /** The shortest cycle that starts at {@code start}; empty when it only waits behind one. */
    private static List<Acquisition> cycleThrough(Acquisition start, Map<Acquisition, Blocked> stuck) {
        Map<Acquisition, Acquisition> reachedFrom = new HashMap<>();
        ArrayDeque<Acquisition> open = new ArrayDeque<>(List.of(start));
        while (!open.isEmpty() && !reachedFrom.containsKey(start)) {
            Acquisition wait = open.remove();
            Blocked blocked = stuck.get(wait);
            for (Acquisition next : blocked == null ? List.<Acquisition>of() : blocked.behind()) {
                if (reachedFrom.putIfAbsent(next, wait) == null) {
                    open.add(next);
                }
            }
        }
        ArrayDeque<Acquisition> cycle = new ArrayDeque<>();
        for (Acquisition wait = reachedFrom.get(start);
                wait != null;
                wait = wait.equals(start) ? null : reachedFrom.get(wait)) {
            cycle.addFirst(wait);
        }
        return List.copyOf(cycle);
    }

    private static String describe(List<Acquisition> cycle) {
        return cycle.stream()
                        .map(wait -> nameOf(wait) + " waits for " + Text.quote(wait.awaitedKey()) + " behind ")
                        .collect(Collectors.joining())
                + nameOf(cycle.get(0));
    }

    private static String nameOf(Acquisition wait) {
        return wait.caller == null ? "an asynchronous call" : "thread " + Text.quote(wait.caller.name());
    }
}
