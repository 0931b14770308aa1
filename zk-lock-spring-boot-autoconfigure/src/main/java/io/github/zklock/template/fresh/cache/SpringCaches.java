package io.github.zklock.template.fresh.cache;

import io.github.zklock.HeldLock;
import io.github.zklock.ZkLock;
import io.github.zklock.template.ZkLockTemplate;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.annotation.AnnotatedElementUtils;

/**
 * Has {@code @Cacheable} read through a cache of this process while the thread holds a lock, since such a cache hears
 * nothing of other instances' writes. A shared cache is left alone: to look there under a lock is how a cluster
 * computes a value once.
 */
public final class SpringCaches implements BeanPostProcessor, PriorityOrdered {

    private static final List<String> LOCAL_STORES =
            List.of("java.util.", "com.github.benmanes.caffeine.", "org.ehcache.", "org.cache2k.");

    private final BeanFactory beans;

    public SpringCaches(BeanFactory beans) {
        this.beans = beans;
    }

    /** Before the proxy creator, which makes the interceptor as soon as it is there itself. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return bean.getClass() == CacheInterceptor.class ? new Interceptor((CacheInterceptor) bean, beans) : bean;
    }

    @SuppressWarnings("serial")
    private static final class Interceptor extends CacheInterceptor {

        Interceptor(CacheInterceptor original, BeanFactory beans) {
            configure(original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
            setCacheOperationSource(original.getCacheOperationSource());
            setBeanFactory(beans);
        }

        @Override
        protected Collection<? extends Cache> getCaches(
                CacheOperationInvocationContext<CacheOperation> context, CacheResolver resolver) {
            Collection<? extends Cache> caches = super.getCaches(context, resolver);
            FreshScope scope = scopeFor(context);
            return scope == null
                    ? caches
                    : caches.stream()
                            .map(cache -> isLocal(cache) ? new ScopedCache(cache, scope) : cache)
                            .toList();
        }

        /** A method that is both locked and cached has the lock so that its result is computed once. */
        private static @Nullable FreshScope scopeFor(CacheOperationInvocationContext<CacheOperation> call) {
            FreshScope scope = FreshScope.current();
            if (scope == null) {
                return null;
            }
            Method method = AopUtils.getMostSpecificMethod(
                    call.getMethod(), call.getTarget().getClass());
            // A request is named by its key templates.
            boolean isOwn = Stream.<AnnotatedElement>of(method, method.getDeclaringClass())
                    .flatMap(element ->
                            AnnotatedElementUtils.findMergedRepeatableAnnotations(element, ZkLock.class).stream())
                    .anyMatch(lock -> scope.requestName.contains(lock.key().strip()));
            return isOwn && hasJustTakenItsKeys() ? scope.outer() : scope;
        }

        /** A call that re-enters, or whose condition is false, runs in its caller's scope. */
        private static boolean hasJustTakenItsKeys() {
            try {
                return !ZkLockTemplate.isReentry(HeldLock.current());
            } catch (IllegalStateException noHold) {
                return false;
            }
        }

        private static boolean isLocal(Cache cache) {
            return LOCAL_STORES.stream()
                    .anyMatch(cache.getNativeCache().getClass().getName()::startsWith);
        }
    }
}
