package io.github.zklock.engine;

import io.github.zklock.engine.call.Grant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A caller's wait for the deletion of the nodes that it was the last to use. */
final class Release {

    /** Completes on a thread of ZooKeeper's client, so no user code may depend on it directly. */
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();

    private final StateLock lock;
    private int nodes;

    private Release(StateLock lock) {
        this.lock = lock;
    }

    /** Releases {@code grants}, and returns the wait for their nodes; {@code null} when there is nothing to wait for. */
    static @Nullable Release of(List<Grant> grants, KeyTable table) {
        for (Grant grant : grants) {
            ((Ticket) grant).release();
        }
        table.settle();
        Release release = null;
        for (Grant grant : grants) {
            Ticket ticket = (Ticket) grant;
            OwnNode node = ticket.node();
            if (node != null
                    && ticket.equals(node.lastHolder)
                    && ticket.queue.exchange().nodes.leaving.contains(node)) {
                release = release == null ? new Release(table.lock()) : release;
                release.nodes++;
                node.release = release;
            }
        }
        return release;
    }

    void nodeDone() {
        if (--nodes == 0) {
            lock.afterUnlock(() -> done.complete(true));
        }
    }

    void await(long nanos) {
        awaitUninterruptibly(done, nanos);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing here fails, and the worker logs what "then" throws.
    void whenDone(long nanos, Workers workers, Runnable then) {
        Future<?> timeout = workers.after(nanos, () -> done.complete(false));
        done.thenRun(() -> {
            workers.execute(then);
            timeout.cancel(false);
        });
    }

    /** Whether {@code future} ended in time. An interrupt is kept for later. */
    static boolean awaitUninterruptibly(Future<?> future, long nanos) {
        long deadline = System.nanoTime() + nanos;
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    future.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                    return true;
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (TimeoutException e) {
                    return false;
                } catch (ExecutionException e) {
                    throw new IllegalStateException(e.getCause());
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
