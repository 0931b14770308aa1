package io.github.zklock.chaos;

import io.github.zklock.chaos.Event.Outcome;
import io.github.zklock.chaos.Event.Write;
import io.github.zklock.chaos.Violations.Rule;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Checks that no fenced update was lost. Each adds one to a row, so no total may be written twice, and the row must end
 * at the number of writes. A write whose process was killed before the answer may count or not.
 */
final class UpdateCheck {

    private final Violations violations;
    private final Map<Integer, Row> rows = new HashMap<>();

    UpdateCheck(Violations violations) {
        this.violations = violations;
    }

    void accept(Write write) {
        Row row = row(write.row());
        int total = Math.toIntExact(write.total());
        if (write.outcome() == Outcome.OPEN) {
            row.inDoubt++;
        } else if (write.outcome() == Outcome.WRITTEN) {
            if (row.written.get(total)) {
                violations.add(Rule.NO_LOST_UPDATE, "two writers made " + write);
            }
            row.written.set(total);
        }
    }

    void finish(Map<Integer, Long> finalTotals) {
        finalTotals.forEach((id, total) -> {
            Row row = row(id);
            int writes = row.written.cardinality();
            if (total < row.written.length() - 1 || total > writes + row.inDoubt) {
                violations.add(
                        Rule.NO_LOST_UPDATE,
                        "row %d ended at %d after %d writes and %d in doubt".formatted(id, total, writes, row.inDoubt));
            }
        });
    }

    private Row row(int id) {
        return rows.computeIfAbsent(id, unused -> new Row());
    }

    private static final class Row {
        final BitSet written = new BitSet();
        long inDoubt;
    }
}
