package io.github.zklock.engine.key;

import java.util.List;
import java.util.function.Consumer;

/** Finds out whether claims still stand, and removes those that have run out. */
public interface ClaimExaminer {

    /**
     * What an examination found.
     *
     * @param allStand false if the queue may have changed
     * @param againIn the nanoseconds after which that may no longer be so
     */
    record Finding(boolean allStand, long againIn) {}

    /** Answers once, under the engine's lock, with what was so at some time after this call. */
    void examine(String key, List<String> nodes, Consumer<Finding> then);
}
