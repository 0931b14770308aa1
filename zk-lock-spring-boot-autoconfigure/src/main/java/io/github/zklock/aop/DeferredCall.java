package io.github.zklock.aop;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** A call whose body runs once its lock has come: later, on another thread, and for a publisher many times. */
record DeferredCall(
        LockedMethod method,
        ProxyMethodInvocation invocation,
        DistributedLockTemplate template,
        CallerContext callerContext) {

    /** The method itself, or what stands in for it. */
    interface Body {
        @Nullable
        Object call() throws Throwable;
    }

    @Nullable
    LockRequest request() {
        return method.request(invocation.getArguments());
    }

    @Nullable
    Object proceed() throws Throwable {
        // @Aspect advice further in looks for the invocation on its thread.
        return ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone());
    }

    @Nullable
    Object proceed(HeldLock lock) throws Throwable {
        try (HeldLock.Scope ignored = lock.makeCurrent()) {
            return proceed();
        }
    }

    /** The method's result when the lock did not come. Only a busy key has one; every other failure is thrown. */
    @Nullable
    Object refused(Throwable failure) throws Throwable {
        if (unwrap(failure) instanceof LockTimeoutException busy) {
            return method.busyHandler().handle(invocation, busy);
        }
        throw unwrap(failure);
    }

    /** Releases the lock, and then fails as a try-with-resources statement would. */
    static CompletableFuture<Void> release(HeldLock lock, @Nullable Throwable bodyFailure) {
        CompletableFuture<Void> released = lock.closeAsync();
        if (bodyFailure == null) {
            return released;
        }
        Throwable failure = unwrap(bodyFailure);
        return released.handle((nothing, closeFailure) -> {
            if (closeFailure != null && !(failure instanceof LockLostException)) {
                failure.addSuppressed(unwrap(closeFailure));
            }
            throw new CompletionException(failure);
        });
    }

    static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
