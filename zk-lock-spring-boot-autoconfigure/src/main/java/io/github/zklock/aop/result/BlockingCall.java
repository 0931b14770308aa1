package io.github.zklock.aop.result;

import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One call that waits and works on its caller's thread. */
final class BlockingCall implements AutoCloseable {

    private final LockSource locks;
    private final LockRequest request;
    private @Nullable HeldLock lock;

    private BlockingCall(LockSource locks, LockRequest request, HeldLock lock) {
        this.locks = locks;
        this.request = request;
        this.lock = lock;
    }

    static @Nullable Object run(GuardedCall call, LockSource locks) throws Throwable {
        LockRequest request = call.request();
        if (request == null) {
            return call.proceed();
        }
        HeldLock lock;
        try {
            lock = locks.acquire(request);
        } catch (LockTimeoutException busy) {
            return call.whenBusy(busy);
        }
        try (BlockingCall held = new BlockingCall(locks, request, lock)) {
            Object result = call.proceed();
            if (call.kind() == ResultKind.WORKER_FUTURE && result instanceof Future<?> work) {
                await(work);
                return result;
            }
            return LazyValues.settle(result, call, held::passTo);
        }
    }

    @Override
    public void close() {
        if (lock != null) {
            lock.close();
        }
    }

    private Object passTo(Object task, Class<?> contract) {
        HeldLock passed = locks.canDetach() ? lock : null;
        if (passed != null) {
            passed.detach();
            lock = null;
        }
        return HeldTask.of(task, contract, passed, () -> locks.acquire(request));
    }

    /** An interrupt, as from a caller that cancels, does not stop the work, and so must not end the wait. */
    private static void await(Future<?> work) throws Throwable {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    work.get();
                    return;
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } catch (ExecutionException e) {
            throw e.getCause() != null ? e.getCause() : e;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
