package io.github.zklock.aop;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.aop.key.Compilers;
import io.github.zklock.aop.key.Spel;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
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

    ZkLockAopConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockedMethods zkLockedMethods(Environment environment, ConfigurableListableBeanFactory beans) {
        return new LockedMethods(new Compilers(environment, new Spel(beans)));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static StartupCheck zkLockStartupCheck(LockedMethods methods, ConfigurableListableBeanFactory beans) {
        return new StartupCheck(methods, beans);
    }

    /** Advisors are created very early, so the beans that this one needs are looked up at the first call. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ZkLockAdvisor zkLockAdvisor(LockedMethods methods, ConfigurableListableBeanFactory beans) {
        SingletonSupplier<DistributedLockTemplate> template =
                SingletonSupplier.of(() -> beans.getBean(DistributedLockTemplate.class));
        SingletonSupplier<TaskDecorator> decorator = SingletonSupplier.of(
                () -> beans.getBeanProvider(TaskDecorator.class).getIfUnique(() -> task -> task));
        ZkLockInterceptor interceptor =
                new ZkLockInterceptor(methods, template::obtain, new CallerContext(decorator::obtain));
        return new ZkLockAdvisor(methods.declarations(), interceptor, beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static InnermostAdvice zkLockInnermostAdvice(LockedMethods methods) {
        return new InnermostAdvice(methods);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ZkLockHints zkLockHints() {
        return new ZkLockHints();
    }

    static final class AutoProxying implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
