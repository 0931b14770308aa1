package io.github.zklock.template;

import org.jspecify.annotations.Nullable;

/**
 * A hold that was handed to its caller, so that nothing is sure to close it before the thread turns to other work.
 *
 * @param outer the loose hold on the same key that this one re-entered
 */
record LooseHold(
        Abandonable hold, CallStack takenAt, @Nullable LooseHold outer) {

    /** The innermost of {@code loose} and its outer ones that its thread still has. */
    static @Nullable LooseHold stillOpen(@Nullable LooseHold loose) {
        LooseHold open = loose;
        while (open != null && !open.hold.isAttached()) {
            open = open.outer;
        }
        return open;
    }
}
