package io.github.zklock.template;

import io.github.zklock.engine.LockEngine;
import io.github.zklock.engine.call.Grant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Gives keys back to the engine when their last user leaves, and knows when no call holds any. */
final class Releaser {

    private final LockEngine engine;
    private final AtomicInteger openCalls = new AtomicInteger();
    private final List<CompletableFuture<Void>> idleWaiters = new ArrayList<>();
    private volatile boolean idleAwaited;

    Releaser(LockEngine engine) {
        this.engine = engine;
    }

    void callGranted() {
        openCalls.incrementAndGet();
    }

    CompletableFuture<Void> whenIdle() {
        CompletableFuture<Void> idle = new CompletableFuture<>();
        synchronized (idleWaiters) {
            idleWaiters.add(idle);
            idleAwaited = true;
        }
        signalIfIdle();
        return idle;
    }

    void drop(Collection<Tenure> tenures) {
        List<Tenure> ended = end(tenures);
        if (!ended.isEmpty()) {
            engine.release(grantsOf(ended));
            ended.forEach(this::report);
        }
    }

    void dropAsync(Collection<Tenure> tenures, Runnable then) {
        List<Tenure> ended = end(tenures);
        engine.releaseAsync(grantsOf(ended), () -> {
            ended.forEach(this::report);
            then.run();
        });
    }

    /** Returns the tenures that have no user left and need not linger. */
    private List<Tenure> end(Collection<Tenure> tenures) {
        List<Tenure> ended = new ArrayList<>(tenures.size());
        for (Tenure tenure : tenures) {
            if (!tenure.drop()) {
                continue;
            }
            if (tenure.thread != null) {
                tenure.thread.remove(tenure);
            }
            long linger = tenure.timeToLinger();
            if (linger > 0 && tenure.grant.loss() == null) {
                engine.releaseLater(tenure.grant, linger);
                report(tenure);
            } else {
                ended.add(tenure);
            }
        }
        return ended;
    }

    private static List<Grant> grantsOf(List<Tenure> tenures) {
        List<Grant> grants = new ArrayList<>(tenures.size());
        tenures.forEach(tenure -> grants.add(tenure.grant));
        return grants;
    }

    private void report(Tenure tenure) {
        if (tenure.call.released(tenure.grant) && openCalls.decrementAndGet() == 0 && idleAwaited) {
            signalIfIdle();
        }
    }

    private void signalIfIdle() {
        List<CompletableFuture<Void>> idle;
        synchronized (idleWaiters) {
            if (openCalls.get() > 0) {
                return;
            }
            idle = List.copyOf(idleWaiters);
            idleWaiters.clear();
            idleAwaited = false;
        }
        idle.forEach(waiter -> waiter.complete(null));
    }
}
