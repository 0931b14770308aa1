package io.github.zklock.aop;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.aop.key.Compilers;
import io.github.zklock.aop.key.Spel;
import io.github.zklock.aop.result.LockSource;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.IgnoreErrorsBindHandler;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.function.SingletonSupplier;

/** Makes {@link io.github.zklock.ZkLock} work, on the application's {@link DistributedLockTemplate} bean. */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import(ZkLockAopConfiguration.AutoProxying.class)
public final class ZkLockAopConfiguration {

    static final String ADVISOR = "zkLockAdvisor";

    ZkLockAopConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockedMethods zkLockedMethods(Environment environment, ConfigurableListableBeanFactory beans) {
        return new LockedMethods(new Compilers(environment, new Spel(beans)));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SubclassingStrategy zkLockSubclassing(
            LockedMethods methods, Environment environment, ConfigurableListableBeanFactory beans) {
        return new SubclassingStrategy(methods, locks(environment, beans));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static StartupCheck zkLockStartupCheck(
            LockedMethods methods, SubclassingStrategy strategy, ConfigurableListableBeanFactory beans) {
        return new StartupCheck(methods, strategy, beans);
    }

    @Bean(ADVISOR)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ZkLockAdvisor zkLockAdvisor(
            LockedMethods methods, Environment environment, ConfigurableListableBeanFactory beans) {
        // A bad value is reported with all the other properties.
        int order = Binder.get(environment, new IgnoreErrorsBindHandler())
                .bind("zk.lock.order", Integer.class)
                .orElse(ZkLockAdvisor.USUAL_ORDER);
        ZkLockInterceptor interceptor = new ZkLockInterceptor(methods, locks(environment, beans));
        return new ZkLockAdvisor(methods.declarations(), interceptor, beans, order);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ProxyFinisher zkLockProxyFinisher(LockedMethods methods, ConfigurableListableBeanFactory beans) {
        return new ProxyFinisher(methods, new AdviceOrder(beans));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SubclassAot zkLockSubclassAot(SubclassingStrategy strategy) {
        return new SubclassAot(strategy);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ZkLockHints zkLockHints() {
        return new ZkLockHints();
    }

    /** Our beans are created very early, so those that they need are looked up at the first call. */
    private static Supplier<LockSource> locks(Environment environment, ConfigurableListableBeanFactory beans) {
        return SingletonSupplier.of(() -> new LockSource(
                beans.getBean(DistributedLockTemplate.class),
                Binder.get(environment, new IgnoreErrorsBindHandler())
                        .bind("zk.lock.wait-for", Duration.class)
                        .orElse(LockSource.USUAL_WAIT),
                beans.getBeanProvider(TaskDecorator.class).getIfUnique(() -> task -> task)))::obtain;
    }

    static final class AutoProxying implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
