package io.github.zklock.simulation.rules;

import io.github.zklock.chaos.Violations;
import io.github.zklock.chaos.Violations.Rule;
import java.util.ArrayList;
import java.util.List;

/** "Busy" means that somebody else wanted the key meanwhile, and "unavailable" that something was wrong. */
final class RefusalRules implements Rules {

    private final Weather weather;
    private final Conflicts conflicts;
    private final Violations violations;
    private final List<Call> everybody;

    RefusalRules(Weather weather, Conflicts conflicts, Violations violations, List<Call> everybody) {
        this.weather = weather;
        this.conflicts = conflicts;
        this.violations = violations;
        this.everybody = everybody;
    }

    @Override
    public void left(Call.State before, Call call) {
        if (call.state == Call.State.BUSY) {
            if (!conflicts.keepOut(rivalsOf(call), call)) {
                violations.add(Rule.FREE_KEY_IS_NEVER_BUSY, call + " was told \"busy\", with nobody in its way");
            }
        } else if (call.state == Call.State.UNAVAILABLE && !weather.explainsFailureOf(call)) {
            violations.add(Rule.NO_FAILURE_WITHOUT_A_FAULT, call + " was told \"unavailable\"");
        }
    }

    /** A release frees the key before it returns. Whoever ends in another way leaves a node for a moment. */
    private List<Call> rivalsOf(Call call) {
        List<Call> rivals = new ArrayList<>();
        for (Call other : everybody) {
            long goneAt = other.endedAt + (other.state == Call.State.RELEASED ? 0 : weather.moment);
            if (!other.equals(call) && (!other.isOver() || goneAt >= call.cleanSince)) {
                rivals.add(other);
            }
        }
        return rivals;
    }
}
