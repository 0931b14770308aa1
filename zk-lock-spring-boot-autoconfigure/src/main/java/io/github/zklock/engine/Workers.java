package io.github.zklock.engine;

import io.github.zklock.engine.runtime.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An engine's threads: one timer for its own short steps, and a pool for users' code and anything that may block. */
final class Workers implements Executor {

    private static final Logger log = LoggerFactory.getLogger(Workers.class);

    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Threads.named("zk-lock-timer"), new ThreadPoolExecutor.DiscardPolicy());

    // Unbounded, because a continuation may block on another. After the shutdown only users' threads submit.
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            30,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Threads.named("zk-lock-worker"),
            (task, closed) -> task.run());

    Workers() {
        timer.setRemoveOnCancelPolicy(true);
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(logging(task));
    }

    Future<?> after(long nanos, Runnable step) {
        return timer.schedule(logging(step), nanos, TimeUnit.NANOSECONDS);
    }

    /** Like {@link #after}, for a step that nobody cancels. */
    @SuppressWarnings("FutureReturnValueIgnored") // The step logs its own failure.
    void later(long nanos, Runnable step) {
        after(nanos, step);
    }

    void shutdown() {
        timer.shutdownNow();
        pool.shutdown();
    }

    private static Runnable logging(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                log.error("A lock callback failed", e);
            }
        };
    }
}
