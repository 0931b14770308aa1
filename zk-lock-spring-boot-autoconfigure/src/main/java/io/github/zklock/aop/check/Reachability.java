package io.github.zklock.aop.check;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import org.springframework.beans.factory.Aware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/** Knows the methods whose calls never pass through a proxy. */
public final class Reachability {

    private static final List<String> INJECTION = List.of(
            "org.springframework.beans.factory.annotation.Autowired",
            "org.springframework.beans.factory.annotation.Value",
            "jakarta.annotation.Resource",
            "jakarta.inject.Inject",
            "jakarta.persistence.PersistenceContext",
            "jakarta.persistence.PersistenceUnit");

    private Reachability() {}

    public static void check(Method method, Class<?> beanType) {
        int modifiers = method.getModifiers();
        if (Modifier.isPrivate(modifiers)) {
            throw unreachable("private", "Make it public, or at least package-private.");
        }
        if (Modifier.isStatic(modifiers)) {
            throw unreachable("static", "Make it an instance method.");
        }
        if (Modifier.isFinal(modifiers)) {
            throw unreachable("final", "Remove \"final\"; in Kotlin, add \"open\".");
        }
        if (Modifier.isFinal(beanType.getModifiers()) && !hasInterface(beanType)) {
            throw unreachable(
                    "in a final class", "Make the class neither final nor a record; in Kotlin, add \"open\".");
        }
        if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !method.getDeclaringClass().getPackageName().equals(beanType.getPackageName())) {
            throw unreachable("package-private in another package than " + beanType.getName(), "Make it public.");
        }
    }

    public static boolean isLifecycleCallback(Method method, Class<?> beanType) {
        if (method.getParameterCount() > 0) {
            return false;
        }
        MergedAnnotations annotations = MergedAnnotations.from(method);
        return annotations.isPresent("jakarta.annotation.PostConstruct")
                || annotations.isPresent("jakarta.annotation.PreDestroy")
                || (method.getName().equals("afterPropertiesSet") && InitializingBean.class.isAssignableFrom(beanType))
                || (method.getName().equals("destroy") && DisposableBean.class.isAssignableFrom(beanType));
    }

    /** Whether Spring calls the method on the bare bean to set it up or to close it. */
    public static boolean isWiring(Method method, Class<?> beanType) {
        MergedAnnotations annotations = MergedAnnotations.from(method);
        return INJECTION.stream().anyMatch(annotations::isPresent)
                || Aware.class.isAssignableFrom(ClassUtils.getInterfaceMethodIfPossible(method, beanType)
                        .getDeclaringClass())
                || (method.getName().equals("close")
                        && method.getParameterCount() == 0
                        && AutoCloseable.class.isAssignableFrom(beanType));
    }

    public static Mistake lifecycleCallback() {
        return unreachable(
                "a life-cycle callback, which Spring calls on the bare bean",
                "Use DistributedLockTemplate in it, or make it an @EventListener of ApplicationReadyEvent.");
    }

    private static boolean hasInterface(Class<?> type) {
        return type.getInterfaces().length > 0 || (type.getSuperclass() != null && hasInterface(type.getSuperclass()));
    }

    private static Mistake unreachable(String what, String fix) {
        return new Mistake("the method is " + what + ", so no proxy can lock it", fix);
    }
}
