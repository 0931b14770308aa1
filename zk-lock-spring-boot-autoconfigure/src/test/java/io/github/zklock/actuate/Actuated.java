package io.github.zklock.actuate;

import io.github.zklock.autoconfigure.ZkLockAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Applications with everything that this package adds. */
final class Actuated {

    private Actuated() {}

    static ApplicationContextRunner application() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ZkLockAutoConfiguration.class,
                        ZkLockHealthAutoConfiguration.class,
                        ZkLockMetricsAutoConfiguration.class,
                        ZkLocksEndpointAutoConfiguration.class))
                .withPropertyValues("spring.application.name=shop", "zk.connection-timeout=20s");
    }

    static ApplicationContextRunner exposed(ApplicationContextRunner application) {
        return application
                .withConfiguration(AutoConfigurations.of(EndpointAutoConfiguration.class))
                .withPropertyValues("management.endpoints.web.exposure.include=zklocks");
    }

    static ApplicationContextRunner embedded() {
        return application().withPropertyValues("zk.embedded.enabled=true", "zk.embedded.port=0");
    }
}
