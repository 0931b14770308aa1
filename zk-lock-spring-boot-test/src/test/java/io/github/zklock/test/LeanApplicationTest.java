package io.github.zklock.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.LockRequest;
import java.lang.reflect.Method;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.util.ClassUtils;

/** This module's class path is that of an application with only the starter and Log4j 2. */
@SpringBootTest(classes = CheckoutTest.Application.class)
@EmbeddedZooKeeper
class LeanApplicationTest {

    @Autowired
    Checkout checkout;

    @MockitoBean
    Checkout.Payments payments;

    @Test
    void itLocksWithoutLogbackTransactionsActuatorMetricsOrReactor() {
        assertThat(new String[] {
                    "ch.qos.logback.classic.Logger",
                    "org.springframework.transaction.TransactionManager",
                    "org.springframework.boot.actuate.endpoint.SanitizingFunction",
                    "io.micrometer.core.instrument.MeterRegistry",
                    "reactor.core.publisher.Mono"
                })
                .noneMatch(name -> ClassUtils.isPresent(name, null));
        assertThat(checkout.buy(1)).isPositive();
    }

    @Test
    void theTemplateIsReflectedOnAndMockedWithoutReactor(@Autowired DistributedLockTemplate locks) {
        assertThat(locks.getClass().getMethods())
                .extracting(Method::toGenericString)
                .anyMatch(method -> method.contains("executeMono"));
        assertThat(mock(DistributedLockTemplate.class).tryAcquire(LockRequest.of("k")))
                .isEmpty();
        assertThatThrownBy(() -> locks.executeMono(LockRequest.of("k"), lock -> "no Mono"))
                .hasMessageContaining("reactor-core");
    }

    @Test
    void theDefaultLogLevelsReachLog4j() {
        assertThat(LogManager.getLogger("org.apache.zookeeper.ClientCnxn").getLevel())
                .isEqualTo(Level.ERROR);
    }
}
