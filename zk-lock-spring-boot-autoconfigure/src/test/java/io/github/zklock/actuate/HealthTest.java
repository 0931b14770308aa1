package io.github.zklock.actuate;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.github.zklock.actuate.report.LocksReport;
import io.github.zklock.testbed.Ensemble;
import io.github.zklock.testbed.Relay;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.test.context.FilteredClassLoader;

class HealthTest {

    @Test
    void whileZooKeeperHangsHealthSaysDownAtOnceAndTheEndpointSaysWhatIsMissing() {
        try (Ensemble zooKeeper = Ensemble.ofOne().fsync(false).start();
                Relay link = Relay.to(zooKeeper.leader().port())) {
            Actuated.exposed(Actuated.application())
                    .withPropertyValues("zk.connect-string=" + link.address(), "zk.session-timeout=6s")
                    .run(context -> {
                        HealthIndicator indicator = context.getBean("zkLockHealthIndicator", HealthIndicator.class);
                        awaitStatus(indicator, Status.UP);
                        assertThat(indicator.health().getDetails()).containsEntry("sessionTimeoutMillis", 6000L);

                        link.stall();
                        awaitStatus(indicator, Status.DOWN);
                        LocksReport report = (LocksReport) context.getBean(ZkLocksEndpoint.class)
                                .locks(null, null)
                                .getBody();
                        assertThat(report.connection().up()).isFalse();
                        assertThat(report.instances()).hasSize(1);
                        assertThat(report.unanswered()).contains("cannot be reached");
                        assertThat(String.join(" ", report.leftOut())).contains("keys are missing", "last seen");

                        link.heal();
                        awaitStatus(indicator, Status.UP);
                    });
        }
    }

    @Test
    void theIndicatorCanBeSwitchedOff() {
        Actuated.embedded()
                .withPropertyValues("management.health.zklock.enabled=false")
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(HealthIndicator.class));
    }

    @Test
    void nothingIsAddedWithoutActuatorAndMicrometer() {
        Actuated.embedded()
                .withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate", "io.micrometer"))
                .withPropertyValues("management.endpoints.web.exposure.include=*")
                .run(context -> assertThat(context.getBeanDefinitionNames())
                        .contains("zkLockTemplate")
                        .doesNotContain("zkLockHealthIndicator", "zkLocksEndpoint", "zkLockMetrics", "zkLockSpans"));
    }

    @Test
    void nothingIsAddedWhileLocksAreOff() {
        Actuated.application()
                .withPropertyValues("zk.enabled=false", "management.endpoints.web.exposure.include=*")
                .run(context -> assertThat(context)
                        .hasNotFailed()
                        .doesNotHaveBean(HealthIndicator.class)
                        .doesNotHaveBean(ZkLocksEndpoint.class));
    }

    private static void awaitStatus(HealthIndicator indicator, Status status) {
        eventually()
                .until(
                        () -> assertTimeout(Duration.ofSeconds(2), () -> indicator.health()),
                        health -> health.getStatus().equals(status));
    }
}
