package io.github.zklock.aop;

import io.github.zklock.aop.check.Declarations;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;

/**
 * Gives locked publishers a second interceptor, inside their transaction. A reactive transaction calls the method later,
 * on another thread, and can be reached only from within. No advisor's order is surely inside it, so this one is
 * appended to the finished proxy.
 */
final class InnermostAdvice implements SmartInstantiationAwareBeanPostProcessor {

    private final LockedMethods methods;
    private final Advisor advisor = new Advisor();

    InnermostAdvice(LockedMethods methods) {
        this.methods = methods;
        advisor.setAdvice((MethodInterceptor) this::invoke);
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        return postProcessAfterInitialization(bean, name);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Advised proxy
                && !proxy.isFrozen()
                && locksPublishers(proxy)
                && proxy.indexOf(advisor) < 0) {
            proxy.addAdvisor(advisor);
        }
        return bean;
    }

    private boolean locksPublishers(Advised proxy) {
        return Arrays.stream(proxy.getAdvisors()).anyMatch(ZkLockAdvisor.class::isInstance)
                && methods.of(Objects.requireNonNull(proxy.getTargetClass())).values().stream()
                        .anyMatch(LockedMethod::returnsPublisher);
    }

    private @Nullable Object invoke(MethodInvocation call) throws Throwable {
        return LockedPublisher.innermost(methods.get(call), (ProxyMethodInvocation) call);
    }

    @SuppressWarnings("serial")
    private final class Advisor extends StaticMethodMatcherPointcutAdvisor {
        @Override
        public boolean matches(Method method, Class<?> type) {
            LockedMethod locked = methods.of(type).get(Declarations.implementation(method, type));
            return locked != null && locked.returnsPublisher();
        }
    }
}
