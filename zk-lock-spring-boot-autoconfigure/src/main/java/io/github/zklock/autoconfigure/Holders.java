package io.github.zklock.autoconfigure;

import io.github.zklock.engine.LockEngine;
import io.github.zklock.template.ZkLockTemplate;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The work that runs under locks while a context closes. The closing thread's own holds do not count, since they cannot
 * end while it waits. It polls, because nothing tells of a thread's death.
 */
final class Holders {

    private static final Logger log = LoggerFactory.getLogger(Holders.class);

    private static final long POLL = TimeUnit.MILLISECONDS.toNanos(10);

    private final ZkLockTemplate template;
    private final LockEngine engine;
    private Duration patience;

    Holders(ZkLockTemplate template, LockEngine engine, Duration patience) {
        this.template = template;
        this.engine = engine;
        this.patience = patience;
    }

    /** Waits for those who hold now, while the beans that they use are still there. Others go on locking. */
    void awaitPresent() {
        if (!await(template.presentWork(Thread.currentThread()))) {
            // A shutdown has one long wait.
            patience = Duration.ZERO;
        }
    }

    /** Returns whether all work has ended in time. */
    boolean refuseNewAndAwait() {
        template.refuseNewWork();
        engine.stopWaiting();
        return await(() -> isAnyAtWork(Thread.currentThread()));
    }

    void awaitWithoutBound(Thread closer) {
        while (isAnyAtWork(closer)) {
            LockSupport.parkNanos(POLL);
        }
    }

    private boolean isAnyAtWork(Thread closer) {
        return template.presentWork(closer).getAsBoolean();
    }

    private boolean await(BooleanSupplier atWork) {
        long start = System.nanoTime();
        if (atWork.getAsBoolean()) {
            log.info("Waiting for the locks in use, at most for spring.lifecycle.timeout-per-shutdown-phase.");
        }
        while (atWork.getAsBoolean()) {
            if (Duration.ofNanos(System.nanoTime() - start).compareTo(patience) >= 0
                    || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(POLL);
        }
        return true;
    }
}
