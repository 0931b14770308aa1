package io.github.zklock.aop;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.aop.check.InvalidZkLockException;
import io.github.zklock.aop.check.Mistake;
import io.github.zklock.aop.check.Reachability;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Stops start-up when a method would not be locked as its annotation says. A bean is checked before its own code runs,
 * and one that start-up does not create is checked by its declared type.
 */
final class StartupCheck implements InstantiationAwareBeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {

    private final LockedMethods methods;
    private final ConfigurableListableBeanFactory beans;
    private final Map<String, Class<?>> createdWithLocks = new ConcurrentHashMap<>();
    private volatile boolean templateFound;

    StartupCheck(LockedMethods methods, ConfigurableListableBeanFactory beans) {
        this.methods = methods;
        this.beans = beans;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
        check(type, name);
        return null;
    }

    /** A factory method may return more than it declares. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (check(bean.getClass(), name) && beans.containsBeanDefinition(name)) {
            createdWithLocks.put(name, bean.getClass());
        }
        return bean;
    }

    /** A {@code FactoryBean}'s product passes only here. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        check(bean.getClass(), name);
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanDefinitionNames()) {
            if (!beans.containsSingleton(name) && !beans.getBeanDefinition(name).isAbstract()) {
                Class<?> type = beans.getType(name, false);
                if (type != null) {
                    check(type, name);
                }
            }
        }
        createdWithLocks.forEach(this::checkProxied);
    }

    /** Returns whether the type has locked methods. */
    private boolean check(Class<?> type, String name) {
        Map<Method, LockedMethod> locked = methods.of(ClassUtils.getUserClass(type));
        if (locked.isEmpty()) {
            return false;
        }
        checkTemplateExists(locked.keySet().iterator().next());
        if (beans.containsBeanDefinition(name)) {
            checkCallbacks(locked, beans.getMergedBeanDefinition(name));
        }
        return true;
    }

    private void checkTemplateExists(Method method) {
        if (!templateFound
                && BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
                                        beans, DistributedLockTemplate.class, true, false)
                                .length
                        == 0) {
            throw new InvalidZkLockException(
                    method,
                    new Mistake(
                            "there is no DistributedLockTemplate bean, as with zk.enabled=false, and the method must"
                                    + " not run unlocked",
                            "Remove zk.enabled=false. To run with no ZooKeeper of your own, set"
                                    + " zk.embedded.enabled=true."));
        }
        templateFound = true;
    }

    private static void checkCallbacks(Map<Method, LockedMethod> locked, BeanDefinition definition) {
        for (Method method : locked.keySet()) {
            if (method.getParameterCount() == 0
                    && (method.getName().equals(definition.getInitMethodName())
                            || method.getName().equals(definition.getDestroyMethodName()))) {
                throw new InvalidZkLockException(method, Reachability.lifecycleCallback());
            }
        }
    }

    private void checkProxied(String name, Class<?> type) {
        Object bean = beans.getSingleton(name);
        if (type.isInstance(bean) && !AopUtils.isAopProxy(bean)) {
            throw new InvalidZkLockException(
                    methods.of(type).keySet().iterator().next(),
                    new Mistake(
                            "the bean \"" + name
                                    + "\" got no proxy, so it would run unlocked. Spring proxies no aspect,"
                                    + " and no bean that a BeanPostProcessor needs",
                            "Inject the bean there with @Lazy or an ObjectProvider, or move the method to another"
                                    + " bean."));
        }
    }
}
