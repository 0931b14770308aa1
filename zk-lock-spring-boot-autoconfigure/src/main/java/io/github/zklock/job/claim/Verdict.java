package io.github.zklock.job.claim;

/**
 * What to do about a tick.
 *
 * @param mark the slot's mark: the one to write, or for {@code PASS} the one that stands
 */
record Verdict(Action action, long mark) {

    enum Action {
        PASS,
        RUN,
        /** Run nothing, but start the interval afresh, because its beginning is unknown. */
        RESTART
    }

    static final Verdict RESTART = new Verdict(Action.RESTART, 0);

    static Verdict pass(long mark) {
        return new Verdict(Action.PASS, mark);
    }

    static Verdict run(long mark) {
        return new Verdict(Action.RUN, mark);
    }
}
