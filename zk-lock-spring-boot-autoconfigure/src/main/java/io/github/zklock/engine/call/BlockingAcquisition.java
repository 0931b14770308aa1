package io.github.zklock.engine.call;

import io.github.zklock.LockException;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.runtime.Clock;
import io.github.zklock.engine.runtime.Guarded;
import io.github.zklock.engine.runtime.Platform;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** An {@link Acquisition} whose thread waits for it, and keeps its deadline. */
public final class BlockingAcquisition extends Acquisition {

    /** For how long a caller in a brisk queue stays runnable before it sleeps like any other. */
    private static final long LONGEST_YIELDING = TimeUnit.MICROSECONDS.toNanos(200);

    private final Thread thread = Thread.currentThread();

    private BlockingAcquisition(
            List<LockRequest.Claim> claims, Duration waitFor, CallerThread caller, Platform platform) {
        super(claims, waitFor, caller, platform);
    }

    /** Returns with all of {@code claims}, or throws with none. An interrupt that does not end the wait is kept. */
    public static List<Grant> acquire(
            Guarded<Calls> calls,
            Platform platform,
            List<LockRequest.Claim> claims,
            Duration waitFor,
            CallerThread caller,
            boolean interruptible)
            throws InterruptedException {
        BlockingAcquisition call = new BlockingAcquisition(claims, waitFor, caller, platform);
        List<Grant> grants = call.grants();
        try {
            call.await(calls, interruptible);
        } catch (VirtualMachineError e) {
            // The call may be granted with nobody to release it.
            calls.distrust(e);
            throw e;
        }
        LockException failure = call.failure();
        if (failure != null) {
            throw failure;
        }
        return grants;
    }

    @Override
    void wake() {
        LockSupport.unpark(thread);
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding only saves time; nothing depends on it.
    private void await(Guarded<Calls> calls, boolean interruptible) throws InterruptedException {
        Clock clock = platform.clock();
        if (calls.call(open -> open.start(this))) {
            while (!isDone() && clock.now() - startedAt < LONGEST_YIELDING) {
                Thread.yield();
            }
        }
        long deadline = deadline();
        boolean interrupted = false;
        while (!isDone()) {
            long left = deadline - clock.now();
            if (left <= 0) {
                deadline = calls.call(open -> open.expire(this));
            } else {
                LockSupport.parkNanos(this, left);
            }
            interrupted |= Thread.interrupted();
            if (interrupted && interruptible) {
                calls.run(open -> abandon());
                throw new InterruptedException();
            }
        }
        if (interrupted) {
            thread.interrupt();
        }
    }
}
