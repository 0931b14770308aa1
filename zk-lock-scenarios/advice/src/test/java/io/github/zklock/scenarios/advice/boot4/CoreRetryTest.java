package io.github.zklock.scenarios.advice.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.HeldLock;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.ZkLock;
import io.github.zklock.scenarios.advice.SmallApplication;
import io.github.zklock.test.ZkLockTester;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.test.context.TestPropertySource;

@SmallApplication
@TestPropertySource(properties = "zk.lock.wait-for=0")
class CoreRetryTest {

    @Test
    void springsOwnRetryTriesABusyKeyAgain(@Autowired Shop shop, @Autowired ZkLockTester tester) {
        tester.makeBusy("stock-1");

        assertThat(shop.buy(new AtomicInteger())).isEqualTo("stock-2");
    }

    static class Shop {
        @Retryable(includes = LockTimeoutException.class, delay = 1)
        @ZkLock("stock-#{#attempts.incrementAndGet()}")
        public String buy(AtomicInteger attempts) {
            return HeldLock.current().key();
        }
    }

    @Configuration
    @EnableResilientMethods
    @Import(Shop.class)
    static class Application {}
}
