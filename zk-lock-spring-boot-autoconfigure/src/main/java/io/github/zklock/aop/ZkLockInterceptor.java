package io.github.zklock.aop;

import io.github.zklock.aop.result.LockSource;
import io.github.zklock.aop.result.LockedCalls;
import java.util.Objects;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** Runs a call that comes through the bean's proxy under its lock. */
final class ZkLockInterceptor implements MethodInterceptor {

    private final LockedMethods methods;
    private final Supplier<LockSource> locks;

    ZkLockInterceptor(LockedMethods methods, Supplier<LockSource> locks) {
        this.methods = methods;
        this.locks = locks;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        return LockedCalls.run(new ProxiedCall(methods.get(call), (ProxyMethodInvocation) call), locks.get());
    }

    private static final class ProxiedCall extends MethodCall {

        private final ProxyMethodInvocation call;

        ProxiedCall(LockedMethod method, ProxyMethodInvocation call) {
            super(
                    method,
                    Objects.requireNonNullElse(call.getThis(), call.getProxy()),
                    call.getProxy(),
                    call.getArguments());
            this.call = call;
        }

        @Override
        public boolean isDirect() {
            return false;
        }

        @Override
        public @Nullable Object proceed() throws Throwable {
            return call.proceed();
        }

        @Override
        public @Nullable Object proceedLater() throws Throwable {
            // @Aspect advice further in looks for the invocation on its thread.
            return ExposeInvocationInterceptor.INSTANCE.invoke(call.invocableClone());
        }
    }
}
