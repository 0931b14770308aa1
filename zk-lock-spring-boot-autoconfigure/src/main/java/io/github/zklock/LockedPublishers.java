package io.github.zklock;

import java.lang.reflect.Method;
import java.util.Objects;
import java.util.function.Function;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The template's way to the code that locks publishers. By name, since the API links to neither that nor Reactor. */
final class LockedPublishers {

    private static final boolean HAS_REACTOR =
            ClassUtils.isPresent("reactor.core.publisher.Mono", LockedPublishers.class.getClassLoader());

    private LockedPublishers() {}

    @SuppressWarnings("unchecked") // The template's Javadoc says what P must be.
    static <P> P of(DistributedLockTemplate template, LockRequest request, Function<HeldLock, P> body, boolean many) {
        Objects.requireNonNull(request, "request");
        Objects.requireNonNull(body, "body");
        if (!HAS_REACTOR) {
            throw new IllegalStateException(
                    "executeMono and executeFlux need Reactor. Add the dependency io.projectreactor:reactor-core.");
        }
        return (P) Objects.requireNonNull(
                ReflectionUtils.invokeMethod(Target.METHOD, null, template, request, body, many));
    }

    private static final class Target {
        static final Method METHOD;

        static {
            try {
                // With constants only, which a native image follows with no hint.
                METHOD = Class.forName("io.github.zklock.aop.result.TemplateCall")
                        .getMethod(
                                "publisher",
                                DistributedLockTemplate.class,
                                LockRequest.class,
                                Function.class,
                                boolean.class);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("The zk-lock jar is incomplete", e);
            }
        }
    }
}
