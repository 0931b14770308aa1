package io.github.zklock.aop;

import io.github.zklock.aop.check.Declaration;
import io.github.zklock.aop.check.Mistake;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;

/** How a method's work ends, which is when its lock does. */
enum ResultKind {
    /** With the call. */
    PLAIN,
    /** With the future of an {@code @Async} method, which Spring's worker waits for anyway. */
    WORKER_FUTURE,
    /** With the stage that it returns. */
    STAGE,
    /** With each subscription. */
    MONO,
    /** With each subscription. */
    FLUX;

    /** Types that stand for work which goes on after the method has returned. By name, since most are optional. */
    private static final Set<String> UNFINISHED = Set.of(
            "java.util.concurrent.Future",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "org.reactivestreams.Publisher",
            "kotlinx.coroutines.Job",
            "kotlinx.coroutines.flow.Flow",
            "io.reactivex.rxjava3.core.CompletableSource",
            "io.reactivex.rxjava3.core.MaybeSource",
            "io.reactivex.rxjava3.core.ObservableSource",
            "io.reactivex.rxjava3.core.SingleSource",
            "io.smallrye.mutiny.Uni",
            "io.vertx.core.Future",
            "scala.concurrent.Future",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

    private static final ClassValue<Boolean> IS_UNFINISHED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return UNFINISHED.contains(type.getName())
                    || (type.getSuperclass() != null && get(type.getSuperclass()))
                    || Arrays.stream(type.getInterfaces()).anyMatch(this::get);
        }
    };

    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    static ResultKind of(Declaration declaration) {
        Method method = declaration.method();
        if (Arrays.stream(method.getParameterTypes())
                .anyMatch(type -> type.getName().equals("kotlin.coroutines.Continuation"))) {
            throw endUnseen("is a Kotlin suspend function");
        }
        Class<?> type = declaration.resultType().toClass();
        if ((type == Future.class || type == CompletableFuture.class) && isAsync(declaration)) {
            return WORKER_FUTURE;
        }
        if (type == CompletionStage.class || type == CompletableFuture.class) {
            return STAGE;
        }
        return switch (type.getName()) {
            case "reactor.core.publisher.Mono" -> MONO;
            case "reactor.core.publisher.Flux" -> FLUX;
            default -> {
                checkFinished(type);
                yield PLAIN;
            }
        };
    }

    static void checkFinished(Class<?> result) {
        if (IS_UNFINISHED.get(result)) {
            throw endUnseen("returns a " + result.getName());
        }
    }

    /** What a skipped call returns. A null publisher is taken for an empty one. */
    @SuppressWarnings("FutureReturnValueIgnored") // The future is the skipped call's result.
    BusyHandler skip(ResolvableType result) {
        if (this == STAGE || this == WORKER_FUTURE) {
            Object nothing = nothing(result.getGeneric());
            return (call, busy) -> CompletableFuture.completedFuture(nothing);
        }
        if (result.toClass().isPrimitive() && result.toClass() != void.class) {
            throw new Mistake(
                    "a busy call is skipped (onBusy = SKIP, which holdAtLeast implies), but has no " + result
                            + " to return",
                    "Return void, an Optional or a wrapper type, name a fallback, or set onBusy = THROW.");
        }
        Object nothing = nothing(result);
        return (call, busy) -> nothing;
    }

    private static @Nullable Object nothing(ResolvableType type) {
        return EMPTY.get(type.toClass());
    }

    private static boolean isAsync(Declaration declaration) {
        return AnnotatedElementUtils.hasAnnotation(declaration.method(), Async.class)
                || AnnotatedElementUtils.hasAnnotation(declaration.beanType(), Async.class);
    }

    private static Mistake endUnseen(String what) {
        return new Mistake(
                "the method " + what + ", so its work would go on after the lock had ended",
                "Declare the result as CompletableFuture, CompletionStage, Mono or Flux, or use"
                        + " DistributedLockTemplate.acquireAsync.");
    }
}
