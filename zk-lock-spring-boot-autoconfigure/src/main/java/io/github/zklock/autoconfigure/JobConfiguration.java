package io.github.zklock.autoconfigure;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.engine.LockEngine;
import io.github.zklock.engine.format.Text;
import io.github.zklock.job.JobMeters;
import io.github.zklock.job.Jobs;
import io.github.zklock.monitor.LocalInstance;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Where jobs keep their records, and their meters. Nothing is written before a job's first tick. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnZk("enabled")
class JobConfiguration {

    @Bean
    @Lazy(false) // Or the template could be asked for by its own meter registry, through the jobs' meters.
    Jobs zkLockJobs(
            @Qualifier(LockEngine.BEAN) LockEngine engine,
            DistributedLockTemplate locks,
            ZkProperties properties,
            Startup startup,
            LocalInstance self) {
        String root = properties.job().root();
        return new Jobs(engine, locks, root, self::get, () -> {
            requireApart(root, "zk.lock.root", properties.lock().root());
            if (properties.monitor().enabled()) {
                requireApart(root, "zk.monitor.root", properties.monitor().root());
            }
            startup.protect(engine, root);
        });
    }

    /** Not among the properties' own checks, since an application with no jobs may have its locks under /jobs. */
    private static void requireApart(String root, String property, String other) {
        if ((root + "/").startsWith(other + "/") || (other + "/").startsWith(root + "/")) {
            throw new ZkStartupException(
                    "zk.job.root " + Text.quote(root) + " and " + property + " " + Text.quote(other) + " overlap.",
                    "Give zk.job.root a path of its own.");
        }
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
