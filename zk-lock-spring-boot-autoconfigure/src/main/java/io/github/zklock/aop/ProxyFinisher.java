package io.github.zklock.aop;

import io.github.zklock.aop.check.Declarations;
import io.github.zklock.aop.result.LockedCalls;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;

/**
 * Orders the advice on each finished proxy with locks, and appends a last step. That tells the bean's subclass that the
 * call has its lock, and reaches a publisher's own transaction. No advisor's order is surely inside all others.
 */
final class ProxyFinisher implements SmartInstantiationAwareBeanPostProcessor {

    private final LockedMethods methods;
    private final AdviceOrder order;
    private final LastStep lastStep = new LastStep();

    ProxyFinisher(LockedMethods methods, AdviceOrder order) {
        this.methods = methods;
        this.order = order;
        lastStep.setAdvice((MethodInterceptor) this::invoke);
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        return postProcessAfterInitialization(bean, name);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Advised proxy && !proxy.isFrozen() && proxy.indexOf(lastStep) < 0) {
            Arrays.stream(proxy.getAdvisors())
                    .filter(ZkLockAdvisor.class::isInstance)
                    .findFirst()
                    .ifPresent(lock -> finish(proxy, lock));
        }
        return bean;
    }

    private void finish(Advised proxy, Advisor lock) {
        List<Advisor> arranged = order.arrange(List.of(proxy.getAdvisors()), lock);
        for (int i = 0; i < arranged.size(); i++) {
            if (proxy.indexOf(arranged.get(i)) != i) {
                proxy.removeAdvisor(arranged.get(i));
                proxy.addAdvisor(i, arranged.get(i));
            }
        }
        proxy.addAdvisor(lastStep);
    }

    private @Nullable Object invoke(MethodInvocation call) throws Throwable {
        LockedMethod method = methods.get(call);
        return method.resultKind().isPublisher()
                ? LockedCalls.innermost(
                        method,
                        method.resultKind(),
                        () -> DirectCalls.admit(method, ((ProxyMethodInvocation) call).invocableClone()))
                : DirectCalls.admit(method, call);
    }

    @SuppressWarnings("serial")
    private final class LastStep extends StaticMethodMatcherPointcutAdvisor {
        @Override
        public boolean matches(Method method, Class<?> type) {
            return methods.of(type).containsKey(Declarations.implementation(method, type));
        }
    }
}
