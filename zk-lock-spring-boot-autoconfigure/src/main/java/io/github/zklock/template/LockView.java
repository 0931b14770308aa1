package io.github.zklock.template;

import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.engine.format.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/** A key as the JDK's {@link Lock}. It has no state, so any view of the same key and mode can unlock. */
final class LockView implements Lock {

    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

    record Pair(Lock readLock, Lock writeLock) implements ReadWriteLock {}

    private final ZkLockTemplate template;
    private final LockRequest request;

    LockView(ZkLockTemplate template, LockRequest request) {
        this.template = template;
        this.request = request;
    }

    @Override
    public void lock() {
        push(template.acquireIgnoringInterrupts(request, FOREVER));
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        push(template.acquireInterruptibly(request, FOREVER));
    }

    @Override
    public boolean tryLock() {
        try {
            push(template.acquireIgnoringInterrupts(request, Duration.ZERO));
            return true;
        } catch (LockTimeoutException busy) {
            return false;
        }
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        try {
            push(template.acquireInterruptibly(request, Duration.ofNanos(Math.max(0, unit.toNanos(time)))));
            return true;
        } catch (LockTimeoutException busy) {
            return false;
        }
    }

    @Override
    public void unlock() {
        Hold innermost = ThreadHolds.of(template).popHoldOfView(request.claims().get(0));
        if (innermost == null) {
            throw new IllegalMonitorStateException("This thread has not locked " + Text.quote(request.key()) + ".");
        }
        innermost.close();
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A distributed lock has no conditions.");
    }

    @Override
    public String toString() {
        return "Lock " + Text.quote(request.key()) + " ("
                + request.claims().get(0).kind() + ")";
    }

    private void push(Hold hold) {
        ThreadHolds.of(template).holdsOfView(request.claims().get(0)).push(hold);
    }
}
