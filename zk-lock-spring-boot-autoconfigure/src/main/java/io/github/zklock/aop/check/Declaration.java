package io.github.zklock.aop.check;

import io.github.zklock.LockKind;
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
public record Declaration(Class<?> beanType, Method method, Method annotated, String defaultKey, List<ZkLock> locks) {

    public String template(ZkLock lock) {
        return lock.key().isEmpty() ? defaultKey : lock.key().strip();
    }

    public ResolvableType resultType() {
        return ResolvableType.forMethodReturnType(method, beanType);
    }

    public static LockKind kind(ZkLock lock) {
        if (lock.permits() < 1) {
            throw new Mistake("permits is " + lock.permits() + ", so nobody could ever run", "Make it at least 1.");
        }
        try {
            return new LockKind(lock.mode(), lock.permits());
        } catch (IllegalArgumentException e) {
            throw new Mistake(
                    "permits = " + lock.permits() + " contradicts mode = " + lock.mode(), "Remove one of them.");
        }
    }
}
