package io.github.zklock.aop;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.aop.check.InvalidZkLockException;
import io.github.zklock.aop.check.Mistake;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Runs one call of a locked method under its lock. */
final class ZkLockInterceptor implements MethodInterceptor {

    private final LockedMethods methods;
    private final Supplier<DistributedLockTemplate> template;
    private final CallerContext callerContext;

    ZkLockInterceptor(LockedMethods methods, Supplier<DistributedLockTemplate> template, CallerContext callerContext) {
        this.methods = methods;
        this.template = template;
        this.callerContext = callerContext;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        LockedMethod method = methods.get(call);
        return switch (method.resultKind()) {
            case PLAIN, WORKER_FUTURE -> onThisThread(method, call);
            case STAGE -> LockedStage.start(deferred(method, call));
            case MONO, FLUX -> LockedPublisher.of(deferred(method, call));
        };
    }

    private DeferredCall deferred(LockedMethod method, MethodInvocation call) {
        return new DeferredCall(method, (ProxyMethodInvocation) call, template.get(), callerContext);
    }

    private @Nullable Object onThisThread(LockedMethod method, MethodInvocation call) throws Throwable {
        LockRequest request = method.request(call.getArguments());
        if (request == null) {
            return call.proceed();
        }
        HeldLock lock;
        try {
            lock = template.get().acquire(request);
        } catch (LockTimeoutException busy) {
            return method.busyHandler().handle(call, busy);
        }
        try (lock) {
            Object result = call.proceed();
            if (method.resultKind() == ResultKind.WORKER_FUTURE && result instanceof Future<?> work) {
                await(work);
            } else if (result != null && !(result instanceof Future<?> future && future.isDone())) {
                checkFinished(method, result);
            }
            return result;
        }
    }

    /** A result declared as {@code Object} hides its kind from the checks at start-up. */
    private static void checkFinished(LockedMethod method, Object result) {
        try {
            ResultKind.checkFinished(result.getClass());
        } catch (Mistake mistake) {
            throw new InvalidZkLockException(method.method(), mistake);
        }
    }

    private static void await(Future<?> work) throws Throwable {
        try {
            work.get();
        } catch (ExecutionException e) {
            throw e.getCause() != null ? e.getCause() : e;
        } catch (InterruptedException e) {
            work.cancel(true);
            Thread.currentThread().interrupt();
            throw new CancellationException("The worker was interrupted.");
        }
    }
}
