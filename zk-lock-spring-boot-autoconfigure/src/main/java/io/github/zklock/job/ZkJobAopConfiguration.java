package io.github.zklock.job;

import io.github.zklock.LeaderElection;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** Makes {@code @ZkJob} and {@code @ZkLeader} work, on the {@link Jobs} and {@link LeaderElection} beans. */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class ZkJobAopConfiguration {

    ZkJobAopConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ClusterMethods zkClusterMethods(Environment environment) {
        return new ClusterMethods(environment);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static JobScheduling zkJobScheduling() {
        return new JobScheduling();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ClusterAdvisor zkClusterAdvisor(ClusterMethods methods, JobScheduling scheduling, BeanFactory beans) {
        return new ClusterAdvisor(
                methods,
                new JobCalls(later(Jobs.class, beans), scheduling),
                new LeaderCalls(later(LeaderElection.class, beans)));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ClusterBeans zkClusterBeans(
            ClusterMethods methods, ClusterAdvisor advisor, JobScheduling scheduling, ListableBeanFactory beans) {
        return new ClusterBeans(methods, advisor, scheduling, beans);
    }

    /** It depends on the election, and so starts after it. */
    @Bean
    static LeaderRoles zkLeaderRoles(ConfigurableListableBeanFactory beans) {
        for (String election : beans.getBeanNamesForType(LeaderElection.class, true, false)) {
            beans.registerDependentBean(election, "zkLeaderRoles");
        }
        return new LeaderRoles(later(LeaderElection.class, beans));
    }

    private static <T> Supplier<T> later(Class<T> type, BeanFactory beans) {
        return SingletonSupplier.of(() -> beans.getBean(type))::obtain;
    }
}
