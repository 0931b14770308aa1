package io.github.zklock.aop;

import io.github.zklock.LockTimeoutException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Stands in for a locked method whose key stayed busy: returns what the method would, or throws. */
@FunctionalInterface
interface BusyHandler {

    BusyHandler THROW = (call, busy) -> {
        throw busy;
    };

    @Nullable
    Object handle(MethodInvocation call, LockTimeoutException busy) throws Throwable;
}
