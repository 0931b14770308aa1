package io.github.zklock.aop.result;

import org.jspecify.annotations.Nullable;

/** Runs a call under its lock, in the way that its result needs. */
public final class LockedCalls {

    private LockedCalls() {}

    public static @Nullable Object run(GuardedCall call, LockSource locks) throws Throwable {
        return switch (call.kind()) {
            case PLAIN, WORKER_FUTURE -> BlockingCall.run(call, locks);
            case STAGE -> LockedStage.start(call, locks);
            case MONO, FLUX, COROUTINE, FLOW, SUSPENDING_FLOW -> LockedPublisher.of(call, locks);
        };
    }

    /** The last step before a method that returns a publisher, inside all other advice. */
    public static @Nullable Object innermost(Object method, ResultKind kind, Body body) throws Throwable {
        return LockedPublisher.innermost(method, kind, body);
    }
}
