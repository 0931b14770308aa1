package io.github.zklock.chaos;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Counts broken rules, and keeps the first few examples of each. */
public final class Violations {

    /** What a history must show. The last few take the simulation's knowledge of all that goes on. */
    public enum Rule {
        NO_CONFLICTING_HOLDS,
        TOKENS_GROW,
        NO_LOST_UPDATE,
        NO_TICK_RUNS_TWICE,
        CALLS_END_ON_TIME,
        NO_NODE_LEFT,
        NO_UNEXPECTED_ERROR,
        LOSS_IS_REPORTED,
        FREE_KEY_IS_GRANTED,
        FREE_KEY_IS_NEVER_BUSY,
        SHORT_WAIT_IS_ANSWERED_SOON,
        IDLE_NODE_IS_LAZY,
        DEADLOCK_HAS_EXISTED,
        NO_FAILURE_WITHOUT_A_FAULT
    }

    private static final int EXAMPLES_PER_RULE = 10;

    private final Map<Rule, Long> counts = new EnumMap<>(Rule.class);
    private final List<String> examples = new ArrayList<>();
    private volatile boolean any;

    public synchronized void add(Rule rule, String example) {
        any = true;
        if (counts.merge(rule, 1L, Long::sum) <= EXAMPLES_PER_RULE) {
            examples.add(rule + ": " + example);
        }
    }

    public boolean any() {
        return any;
    }

    public synchronized long count(Rule rule) {
        return counts.getOrDefault(rule, 0L);
    }

    public synchronized List<String> examples() {
        return List.copyOf(examples);
    }
}
