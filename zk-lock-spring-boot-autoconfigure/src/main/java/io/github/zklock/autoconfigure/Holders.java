package io.github.zklock.autoconfigure;

import io.github.zklock.engine.LockEngine;
import io.github.zklock.template.ZkLockTemplate;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The work that runs under locks while a context closes. It polls, because nothing tells of a thread's death. */
final class Holders {

    private static final Logger log = LoggerFactory.getLogger(Holders.class);

    private static final long POLL = TimeUnit.MILLISECONDS.toNanos(10);

    private final ZkLockTemplate template;
    private final LockEngine engine;
    private final Thread closer = Thread.currentThread();
    private Duration patience;

    /** Made on the thread that closes the context, whose own holds cannot end while it waits. */
    Holders(ZkLockTemplate template, LockEngine engine, Duration patience) {
        this.template = template;
        this.engine = engine;
        this.patience = patience;
    }

    /** Waits for those who hold now, while the beans that they use are still there. Others go on locking. */
    void awaitPresent() {
        if (!await(template.presentWork(closer))) {
            // A shutdown has one long wait.
            patience = Duration.ZERO;
        }
    }

    /** Returns whether all work has ended in time. */
    boolean refuseNewAndAwait() {
        template.refuseNewWork();
        engine.stopWaiting();
        return await(this::isAnyAtWork);
    }

    void awaitWithoutBound() {
        while (isAnyAtWork()) {
            LockSupport.parkNanos(POLL);
        }
    }

    private boolean isAnyAtWork() {
        return template.presentWork(closer).getAsBoolean();
    }

    private boolean await(BooleanSupplier atWork) {
        long start = System.nanoTime();
        if (atWork.getAsBoolean()) {
            log.info("Waiting for the locks in use, at most for spring.lifecycle.timeout-per-shutdown-phase.");
        }
        while (atWork.getAsBoolean()) {
            if (Duration.ofNanos(System.nanoTime() - start).compareTo(patience) >= 0 || closer.isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(POLL);
        }
        return true;
    }
}
