package io.github.zklock.autoconfigure;

import io.github.zklock.engine.LockEngine;
import io.github.zklock.monitor.ZkClusterMonitor;
import io.github.zklock.template.ZkLockTemplate;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/**
 * Holds a context's close back, before any bean is destroyed, for those who hold a lock. The {@link SessionCloser} does
 * the rest. A context that is only stopped or paused changes nothing here.
 */
final class GracefulShutdown implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, Ordered {

    /** Stops after web servers, executors, message listeners and plain Lifecycle beans, which all may hold locks. */
    private static final int PHASE = -1024;

    private final ApplicationContext context;
    private final LockEngine engine;
    private final SessionCloser closer;
    private final @Nullable ZkLockTemplate template;
    private final @Nullable ZkClusterMonitor monitor;
    private final Duration patience;
    private volatile @Nullable Holders holders;
    private volatile boolean running;

    /** Those that are null are off, or were replaced by the application's own. */
    GracefulShutdown(
            ApplicationContext context,
            LockEngine engine,
            SessionCloser closer,
            @Nullable ZkLockTemplate template,
            @Nullable ZkClusterMonitor monitor) {
        this.context = context;
        this.engine = engine;
        this.closer = closer;
        this.template = template;
        this.monitor = monitor;
        this.patience = Binder.get(context.getEnvironment())
                .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
                .orElse(Duration.ofSeconds(30));
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        // A child context's events reach us too.
        if (!event.getApplicationContext().equals(context)) {
            return;
        }
        if (monitor != null) {
            monitor.stopPublishing();
        }
        if (template != null) {
            Holders present = new Holders(template, engine, patience);
            closer.waitFor(present);
            holders = present;
        }
    }

    @Override
    public void start() {
        running = true;
    }

    /** Stays running, or Spring would skip us when it closes a stopped context. */
    @Override
    public void stop() {
        Holders present = holders;
        if (present != null) {
            present.awaitPresent();
        }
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
