package io.github.zklock.engine.runtime;

import java.util.concurrent.TimeUnit;

/**
 * Runs an action within two milliseconds of each request. It beats on for as long as requests keep coming, so a busy
 * caller does not have to wake the timer.
 */
public final class Pulse {

    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(2);

    private final Agenda agenda;
    private final Clock clock;
    private final Runnable action;
    private boolean beating;
    private boolean requested;

    public Pulse(Agenda agenda, Clock clock, Runnable action) {
        this.agenda = agenda;
        this.clock = clock;
        this.action = action;
    }

    public void request() {
        requested = true;
        if (!beating) {
            beatLater();
        }
    }

    /** Call this when the agenda has been cleared. */
    public void reset() {
        beating = false;
    }

    private void beatLater() {
        beating = true;
        agenda.at(clock.now() + PERIOD, this::beat);
    }

    private void beat() {
        beating = false;
        if (requested) {
            requested = false;
            beatLater();
            action.run();
        }
    }
}
