package io.github.zklock.autoconfigure;

import io.github.zklock.engine.LockEngine;
import io.github.zklock.monitor.ZkClusterMonitor;
import io.github.zklock.template.ZkLockTemplate;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/**
 * Fails waiters when the context starts to close, and then holds the close back while locks are in use. The engine
 * closes later, as a bean. A context that is only stopped or paused changes nothing here.
 */
final class GracefulShutdown implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, Ordered {

    private static final Logger log = LoggerFactory.getLogger(GracefulShutdown.class);

    /** Stops after web servers, executors, message listeners and plain Lifecycle beans, which all may hold locks. */
    private static final int PHASE = -1024;

    private final ApplicationContext context;
    private final LockEngine engine;
    private final @Nullable ZkLockTemplate template;
    private final @Nullable ZkClusterMonitor monitor;
    private volatile boolean closing;
    private volatile boolean running;

    /** Those that are null are off, or were replaced by the application's own. */
    GracefulShutdown(
            ApplicationContext context,
            LockEngine engine,
            @Nullable ZkLockTemplate template,
            @Nullable ZkClusterMonitor monitor) {
        this.context = context;
        this.engine = engine;
        this.template = template;
        this.monitor = monitor;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        // A child context's events reach us too.
        if (event.getApplicationContext().equals(context)) {
            closing = true;
            engine.stopWaiting();
            if (monitor != null) {
                monitor.stopPublishing();
            }
        }
    }

    @Override
    public void start() {
        running = true;
    }

    /** Stays running, or Spring would skip us when it closes a stopped context. */
    @Override
    public void stop() {}

    @Override
    public void stop(Runnable done) {
        if (!closing) {
            done.run();
            return;
        }
        running = false;
        CompletableFuture<Void> idle = template != null ? template.whenIdle() : CompletableFuture.completedFuture(null);
        if (!idle.isDone()) {
            log.info("Waiting for the locks in use, at most for spring.lifecycle.timeout-per-shutdown-phase.");
        }
        var unused = idle.whenComplete((ok, failure) -> done.run());
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
