package io.github.zklock.test;

import static org.assertj.core.api.Assertions.assertThat;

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
    void theDefaultLogLevelsReachLog4j() {
        assertThat(LogManager.getLogger("org.apache.zookeeper.ClientCnxn").getLevel())
                .isEqualTo(Level.ERROR);
    }
}
