package io.github.zklock.engine.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs only so many tasks at a time, for those that come by the thousand and may each block. They may also wait for one
 * another, so the bound doubles whenever none has ended for a while, until the line is empty.
 */
final class Crowd implements Executor {

    private final Executor threads;
    private final int usualBound;
    private final Duration patience;

    @GuardedBy("this")
    private final ArrayDeque<Runnable> line = new ArrayDeque<>();

    @GuardedBy("this")
    private int bound;

    @GuardedBy("this")
    private int running;

    @GuardedBy("this")
    private long ended;

    @GuardedBy("this")
    private boolean watched;

    /** {@code threads} has no bound of its own. */
    Crowd(Executor threads, int bound, Duration patience) {
        this.threads = threads;
        this.usualBound = bound;
        this.bound = bound;
        this.patience = patience;
    }

    @Override
    public void execute(Runnable task) {
        synchronized (this) {
            line.add(task);
        }
        admit();
    }

    private void admit() {
        for (Runnable next = next(); next != null; next = next()) {
            threads.execute(next);
        }
    }

    /** The next task that may start, or else what watches the line if nothing does yet. */
    private synchronized @Nullable Runnable next() {
        if (line.isEmpty()) {
            bound = usualBound;
            return null;
        }
        if (running < bound) {
            running++;
            Runnable task = line.remove();
            return () -> run(task);
        }
        boolean needsWatching = !watched;
        watched = true;
        return needsWatching ? this::watch : null;
    }

    private void run(Runnable task) {
        try {
            task.run();
        } finally {
            synchronized (this) {
                running--;
                ended++;
            }
            admit();
        }
    }

    private void watch() {
        long before;
        synchronized (this) {
            before = ended;
        }
        long until = System.nanoTime() + patience.toNanos();
        while (until - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(until - System.nanoTime());
        }
        synchronized (this) {
            watched = false;
            bound = ended == before && !line.isEmpty() ? 2 * running : bound;
        }
        admit();
    }
}
