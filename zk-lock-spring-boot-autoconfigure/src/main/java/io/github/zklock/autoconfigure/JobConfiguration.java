package io.github.zklock.autoconfigure;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.engine.LockEngine;
import io.github.zklock.job.JobMeters;
import io.github.zklock.job.Jobs;
import io.github.zklock.monitor.LocalInstance;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Where jobs keep their records, and their meters. Nothing is written before a job's first tick. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnZk("enabled")
class JobConfiguration {

    @Bean
    Jobs zkLockJobs(
            @Qualifier(LockEngine.BEAN) LockEngine engine,
            DistributedLockTemplate locks,
            ZkProperties properties,
            LocalInstance self) {
        return new Jobs(engine, locks, properties.job().root(), self::get);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class Meters {

        @Bean
        MeterBinder zkLockJobMeters(ObjectProvider<Jobs> jobs) {
            return registry -> new JobMeters(jobs.getObject()).bindTo(registry);
        }
    }
}
