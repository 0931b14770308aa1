package io.github.zklock.aop;

import io.github.zklock.ZkLock;
import java.lang.reflect.Method;
import java.util.List;
import org.springframework.core.ResolvableType;

/**
 * The annotations that apply to one method of a bean.
 *
 * @param beanType the bean's class
 * @param method the method that runs
 * @param annotated the declaration whose parameter names the annotations use; an interface's, say
 * @param defaultKey the key of an annotation that names none
 * @param locks the annotations
 */
record Declaration(Class<?> beanType, Method method, Method annotated, String defaultKey, List<ZkLock> locks) {

    String template(ZkLock lock) {
        return lock.key().isEmpty() ? defaultKey : lock.key().strip();
    }

    ResolvableType resultType() {
        return ResolvableType.forMethodReturnType(method, beanType);
    }
}
