package io.github.zklock.engine;

import io.github.zklock.LockException;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.call.Grant;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An {@link Acquisition} with no thread behind it: the timer keeps its deadline and a worker delivers its outcome. */
final class AsyncAcquisition {

    private final StateLock lock;
    private final Workers workers;
    private final Acquisition call;
    private final Consumer<List<Grant>> granted;
    private final Consumer<LockException> failed;
    private volatile @Nullable Future<?> timeout;
    private volatile boolean cancelled;

    AsyncAcquisition(
            KeyTable table,
            Workers workers,
            List<LockRequest.Claim> claims,
            Duration waitFor,
            Consumer<List<Grant>> granted,
            Consumer<LockException> failed) {
        this.lock = table.lock();
        this.workers = workers;
        this.granted = granted;
        this.failed = failed;
        this.call = new Acquisition(table, claims, waitFor, null, this::done);
    }

    /** Returns what cancels it. */
    Runnable start() {
        lock.run(() -> {
            call.start();
            expireAfter(call.deadline() - System.nanoTime());
        });
        return () -> lock.run(() -> {
            if (!call.isDone()) {
                cancelled = true;
                call.abandon();
            }
        });
    }

    private void expireAfter(long nanos) {
        if (!call.isDone()) {
            timeout = workers.after(nanos, () -> lock.run(() -> expireAfter(call.expire(System.nanoTime()))));
        }
    }

    private void done() {
        if (!cancelled) {
            workers.execute(this::deliver);
        }
        Future<?> scheduled = timeout;
        if (scheduled != null) {
            scheduled.cancel(false);
        }
    }

    private void deliver() {
        LockException failure = call.failure();
        if (failure == null) {
            granted.accept(call.grants());
        } else {
            failed.accept(failure);
        }
    }
}
