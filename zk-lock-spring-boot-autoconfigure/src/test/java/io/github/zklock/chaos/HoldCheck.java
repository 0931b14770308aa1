package io.github.zklock.chaos;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import io.github.zklock.chaos.Event.Hold;
import io.github.zklock.chaos.Violations.Rule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks that conflicting holds never overlap and that their tokens grow. It takes holds in the order of their start,
 * and remembers for each key only the open ones and the highest token of each kind.
 */
public final class HoldCheck {

    private final Violations violations;
    private final Map<String, KeyHistory> keys = new HashMap<>();
    private long latestStart = Long.MIN_VALUE;

    public HoldCheck(Violations violations) {
        this.violations = violations;
    }

    /** Judges a history that fits in memory, in any order. */
    public static Violations judge(Collection<Hold> history) {
        Violations violations = new Violations();
        history.stream().sorted(Comparator.comparingLong(Hold::from)).forEach(new HoldCheck(violations)::accept);
        return violations;
    }

    public void accept(Hold hold) {
        if (hold.from() < latestStart) {
            throw new IllegalArgumentException("The history is out of order at " + hold);
        }
        latestStart = hold.from();
        // A hold that was lost before its holder first looked has no place in time.
        if (hold.until() >= hold.from()) {
            KeyHistory key = keys.computeIfAbsent(hold.key(), name -> new KeyHistory());
            key.checkOverlap(hold);
            key.checkToken(hold);
        }
    }

    /** Ends a hold that was accepted before its end was known. */
    public void end(Hold hold) {
        keys.get(hold.key()).open.remove(hold);
    }

    /** Written apart from the library's own rules, so that a mistake there cannot hide itself here. */
    public static boolean share(LockKind a, LockKind b) {
        return (a.mode() == LockMode.READ && b.mode() == LockMode.READ) || (a.permits() > 1 && b.permits() > 1);
    }

    private final class KeyHistory {

        private final List<Hold> open = new ArrayList<>();
        private final Map<LockKind, Hold> highest = new HashMap<>();

        void checkOverlap(Hold hold) {
            open.removeIf(earlier -> earlier.until() <= hold.from());
            boolean conflict = open.stream().anyMatch(other -> !share(other.kind(), hold.kind()));
            boolean overbooked =
                    hold.kind().permits() > 1 && open.size() >= hold.kind().permits();
            if (conflict || overbooked) {
                violations.add(Rule.NO_CONFLICTING_HOLDS, hold + " began during " + open);
            }
            open.add(hold);
        }

        void checkToken(Hold hold) {
            for (Hold earlier : highest.values()) {
                if (!share(earlier.kind(), hold.kind()) && earlier.token() >= hold.token()) {
                    violations.add(Rule.TOKENS_GROW, hold + " came after " + earlier);
                }
            }
            highest.merge(hold.kind(), hold, (a, b) -> a.token() > b.token() ? a : b);
        }
    }
}
