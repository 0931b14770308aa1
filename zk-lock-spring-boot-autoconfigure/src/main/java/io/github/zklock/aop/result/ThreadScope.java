package io.github.zklock.aop.result;

import io.github.zklock.HeldLock;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the locked calls around this thread's code, where the template cannot tell them: those of a coroutine,
 * and those from an application's own template.
 */
record ThreadScope(KeyScope keys, boolean inCoroutine) {

    private static final ThreadLocal<@Nullable ThreadScope> CURRENT = new ThreadLocal<>();

    static @Nullable ThreadScope current() {
        return CURRENT.get();
    }

    /** Adds to this thread's keys until the result is closed. */
    static HeldLock.Scope add(Map<String, SharedHold> more) {
        ThreadScope outer = CURRENT.get();
        KeyScope keys = new KeyScope(outer != null ? outer.keys : null);
        keys.addAll(more);
        return new ThreadScope(keys, outer != null && outer.inCoroutine).enter();
    }

    HeldLock.Scope enter() {
        ThreadScope outer = CURRENT.get();
        CURRENT.set(this);
        return () -> CURRENT.set(outer);
    }
}
