package io.github.zklock.engine.key;

import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.runtime.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The claims in a key's queue. Nobody's session ends them, so whoever waits behind one sees to it that it ends on time. */
final class ClaimsAhead {

    private List<String> nodes = List.of();
    private long listedAfterWrite;

    /** All claims have been seen standing after the key's write with this number. */
    private long stoodAfterWrite;

    private boolean unexamined;
    private boolean underWay;
    private long againAt;

    void listed(List<String> children, long afterWrite) {
        nodes = List.of();
        for (String child : children) {
            if (ClaimName.ofNode(child) != null) {
                nodes = nodes.isEmpty() ? new ArrayList<>(1) : nodes;
                nodes.add(child);
            }
        }
        listedAfterWrite = afterWrite;
        unexamined = true;
    }

    /** Whether a claim in the way may have run out before the {@link Freshness#mark}. */
    boolean mayHaveEndedBefore(long mark) {
        return !nodes.isEmpty() && stoodAfterWrite <= mark;
    }

    boolean needExamining(long now) {
        return !nodes.isEmpty() && !underWay && (unexamined || now - againAt >= 0);
    }

    /** {@code then} hears whether all still stand. */
    void examine(String key, ClaimExaminer examiner, Clock clock, Consumer<Boolean> then) {
        long afterWrite = listedAfterWrite;
        unexamined = false;
        underWay = true;
        examiner.examine(key, nodes, finding -> {
            underWay = false;
            againAt = clock.now() + finding.againIn();
            stoodAfterWrite = finding.allStand() ? afterWrite : stoodAfterWrite;
            then.accept(finding.allStand());
        });
    }
}
