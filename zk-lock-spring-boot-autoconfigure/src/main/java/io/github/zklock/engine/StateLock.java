package io.github.zklock.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one lock over an engine's state. Nothing under it blocks. */
final class StateLock {

    private static final int SPINS = 200;

    private final ReentrantLock lock = new ReentrantLock();
    private Runnable settle = () -> {};
    private @Nullable List<Runnable> afterUnlock;

    /** Sets what works out the consequences of each change, before the lock is let go. */
    void settleWith(Runnable settle) {
        this.settle = settle;
    }

    void run(Runnable change) {
        enter();
        try {
            change.run();
        } finally {
            settleAndUnlock();
        }
    }

    <T extends @Nullable Object> T call(Supplier<T> change) {
        enter();
        try {
            return change.get();
        } finally {
            settleAndUnlock();
        }
    }

    /** Runs {@code action} once the lock is free, so that a thread it wakes does not run into the lock. */
    void afterUnlock(Runnable action) {
        if (afterUnlock == null) {
            afterUnlock = new ArrayList<>(2);
        }
        afterUnlock.add(action);
    }

    /** The lock is mostly held for less than it takes to park a thread. */
    private void enter() {
        for (int i = 0; i < SPINS; i++) {
            if (lock.tryLock()) {
                return;
            }
            Thread.onSpinWait();
        }
        lock.lock();
    }

    private void settleAndUnlock() {
        List<Runnable> actions = null;
        try {
            if (lock.getHoldCount() == 1) {
                settle.run();
                actions = afterUnlock;
                afterUnlock = null;
            }
        } finally {
            lock.unlock();
        }
        if (actions != null) {
            actions.forEach(Runnable::run);
        }
    }
}
