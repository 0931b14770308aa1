package io.github.zklock.aop;

import io.github.zklock.LockTimeoutException;
import io.github.zklock.aop.check.Declaration;
import io.github.zklock.aop.check.Declarations;
import io.github.zklock.aop.check.Mistake;
import io.github.zklock.aop.check.Names;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The method to call when a lock is busy.
 *
 * @param passed how many of the call's arguments it takes: all or none
 */
record Fallback(Method method, int passed) implements BusyHandler {

    static Fallback find(String name, Declaration locked) {
        List<Method> all = Arrays.stream(ReflectionUtils.getUniqueDeclaredMethods(
                        locked.beanType(), ReflectionUtils.USER_DECLARED_METHODS))
                .filter(method -> !method.equals(locked.method()))
                .toList();
        List<Method> named =
                all.stream().filter(method -> method.getName().equals(name)).toList();
        String subject = "the fallback \"" + name + "\"";
        if (named.isEmpty()) {
            throw new Mistake(
                    subject + " names no other method of " + locked.beanType().getSimpleName(),
                    Names.suggest(name, all.stream().map(Method::getName).toList(), "Add it."));
        }
        int count = locked.method().getParameterCount();
        for (int[] shape : new int[][] {{count, 1}, {count, 0}, {0, 1}, {0, 0}}) {
            for (Method method : named) {
                if (method.getParameterCount() == shape[0] + shape[1] && takes(method, shape[0], locked)) {
                    checkOutcome(method, locked, subject);
                    return new Fallback(method, shape[0]);
                }
            }
        }
        throw new Mistake(
                subject + " has the wrong parameters",
                "Give it (" + Names.parameters(locked.method())
                        + ") or none; a LockTimeoutException may follow as the last.");
    }

    @Override
    public @Nullable Object handle(Object bean, Object proxy, @Nullable Object[] given, LockTimeoutException busy)
            throws Throwable {
        Object[] arguments = Arrays.copyOf(given, method.getParameterCount());
        if (arguments.length > passed) {
            arguments[passed] = busy;
        }
        // Through the proxy where that has the method, so that its own annotations count.
        Method exposed = AopUtils.isJdkDynamicProxy(proxy)
                ? ClassUtils.getInterfaceMethodIfPossible(method, bean.getClass())
                : method;
        boolean advised = (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) == 0
                && exposed.getDeclaringClass().isInstance(proxy);
        return AopUtils.invokeJoinpointUsingReflection(advised ? proxy : bean, advised ? exposed : method, arguments);
    }

    private static boolean takes(Method method, int passed, Declaration locked) {
        Class<?>[] types = method.getParameterTypes();
        for (int i = 0; i < passed; i++) {
            Class<?> given = ResolvableType.forMethodParameter(locked.method(), i, locked.beanType())
                    .toClass();
            if (!ClassUtils.isAssignable(types[i], given)) {
                return false;
            }
        }
        return types.length == passed
                || (Throwable.class.isAssignableFrom(types[passed])
                        && types[passed].isAssignableFrom(LockTimeoutException.class));
    }

    private static void checkOutcome(Method method, Declaration locked, String subject) {
        ResolvableType wanted = locked.resultType();
        ResolvableType given = ResolvableType.forMethodReturnType(method, locked.beanType());
        boolean erased = wanted.hasUnresolvableGenerics() || given.hasUnresolvableGenerics() || !wanted.hasGenerics();
        boolean fits =
                erased ? ClassUtils.isAssignable(wanted.toClass(), given.toClass()) : wanted.isAssignableFrom(given);
        if (!fits) {
            throw new Mistake(subject + " returns " + given, "Make it return " + wanted + ".");
        }
        for (Class<?> thrown : method.getExceptionTypes()) {
            if (!RuntimeException.class.isAssignableFrom(thrown)
                    && !Error.class.isAssignableFrom(thrown)
                    && !ReflectionUtils.declaresException(locked.method(), thrown)) {
                throw new Mistake(
                        subject + " throws " + thrown.getSimpleName() + ", which the locked method does not",
                        "Declare it on both, or on neither.");
            }
        }
        if (!Declarations.nearest(method, SearchStrategy.TYPE_HIERARCHY).isEmpty()) {
            throw new Mistake(
                    subject + " has a @ZkLock of its own, which may be just as busy",
                    "Remove it, and let the fallback call a locked method.");
        }
    }
}
