package io.github.zklock.aop.result;

import org.jspecify.annotations.Nullable;

/** A locked method's own code, or what stands in for it. */
@FunctionalInterface
public interface Body {

    @Nullable
    Object call() throws Throwable;
}
