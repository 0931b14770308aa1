package io.github.zklock.aop;

import org.springframework.util.ClassUtils;

/** Knows Mockito's mocks, which have a class's locked methods but run none of them. */
final class Mocks {

    private Mocks() {}

    static boolean isMock(Object bean) {
        try {
            Class<?> util = ClassUtils.forName(
                    "org.mockito.internal.util.MockUtil", bean.getClass().getClassLoader());
            return (Boolean) util.getMethod("isMock", Object.class).invoke(null, bean)
                    && !(Boolean) util.getMethod("isSpy", Object.class).invoke(null, bean);
        } catch (ReflectiveOperationException | LinkageError noMockito) {
            return false;
        }
    }
}
