package io.github.zklock.engine.runtime;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The threads for users' code and anything that may block. Only one is called up at a time. So a burst of short tasks is done by a few threads, while each task that
 * blocks soon has its own, unless it is one of a crowd.
 */
public final class Workers implements Executor {

    /** A task of which thousands may come at once. Others, such as the news of a loss, never wait behind these. */
    public interface OneOfACrowd extends Runnable {}

    private static final int CROWD_AT_ONCE = 256;
    private static final Duration CROWD_IS_STUCK_AFTER = Duration.ofSeconds(2);
    private static final Logger log = LoggerFactory.getLogger(Workers.class);

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean oneIsComing = new AtomicBoolean();
    private final Runnable work = this::work;
    private final Crowd crowd = new Crowd(this::start, CROWD_AT_ONCE, CROWD_IS_STUCK_AFTER);

    // After the shutdown only users' threads submit, and they do the work themselves.
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            30,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Threads.named("zk-lock-worker"),
            (task, closed) -> task.run());

    @Override
    public void execute(Runnable task) {
        if (task instanceof OneOfACrowd && !pool.isShutdown()) {
            crowd.execute(task);
        } else {
            start(task);
        }
    }

    private void start(Runnable task) {
        tasks.add(task);
        try {
            callUpOne();
        } catch (VirtualMachineError noThread) {
            if (tasks.remove(task)) {
                throw noThread;
            }
        }
    }

    public void shutdown() {
        pool.shutdown();
    }

    private void callUpOne() {
        if (oneIsComing.compareAndSet(false, true)) {
            try {
                pool.execute(work);
            } catch (VirtualMachineError noThread) {
                oneIsComing.set(false);
                throw noThread;
            }
        }
    }

    private void work() {
        oneIsComing.set(false);
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            try {
                if (!tasks.isEmpty() && !pool.isShutdown()) {
                    callUpOne();
                }
            } catch (VirtualMachineError noThread) {
                // This thread does the rest as well.
            }
            run(task);
        }
    }

    private void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            log.error("A lock callback failed", e);
        }
        if (!pool.isShutdown()) {
            // An interrupt that one task leaves behind is not meant for the next.
            Thread.interrupted();
        }
    }
}
