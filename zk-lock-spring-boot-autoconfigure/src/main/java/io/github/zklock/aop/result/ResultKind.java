package io.github.zklock.aop.result;

/** How a method's work ends, which is when its lock does. */
public enum ResultKind {
    /** With the call, or with the task that it returns. */
    PLAIN,
    /** With the future of an {@code @Async} method, which Spring's worker waits for anyway. */
    WORKER_FUTURE,
    /** With the stage that it returns. */
    STAGE,
    /** With each subscription. */
    MONO,
    /** With each subscription. */
    FLUX;

    public boolean isPublisher() {
        return this == MONO || this == FLUX;
    }
}
