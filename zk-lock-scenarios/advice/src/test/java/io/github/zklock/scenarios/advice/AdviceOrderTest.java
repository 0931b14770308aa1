package io.github.zklock.scenarios.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker;
import io.github.resilience4j.spring6.circuitbreaker.configure.CircuitBreakerAspect;
import io.github.resilience4j.spring6.circuitbreaker.configure.CircuitBreakerConfigurationProperties;
import io.github.resilience4j.spring6.fallback.FallbackDecorators;
import io.github.resilience4j.spring6.fallback.FallbackExecutor;
import io.github.resilience4j.spring6.spelresolver.SpelResolver;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.ZkLock;
import io.github.zklock.test.ZkLockTester;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.Positive;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Recover;
import org.springframework.retry.annotation.Retryable;
import org.springframework.retry.support.RetrySynchronizationManager;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.AuthenticationException;
import org.springframework.test.context.TestPropertySource;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.beanvalidation.MethodValidationPostProcessor;

@SmallApplication
@TestPropertySource(properties = "zk.lock.wait-for=0")
class AdviceOrderTest {

    @Autowired
    Shop shop;

    @Autowired
    Retrying retrying;

    @Autowired
    ZkLockTester tester;

    @Test
    void aCallerWithNoLoginIsRefusedBeforeTheLockIsAskedFor() {
        tester.makeBusy("stock");

        assertThatThrownBy(shop::buyAsMember)
                .isInstanceOfAny(AuthenticationException.class, AccessDeniedException.class);
    }

    @Test
    void aRefusalOfTheResultStillRollsBackWhereTransactionsComeFirst() {
        List<Integer> outcomes = new ArrayList<>();

        assertThatThrownBy(() -> shop.buyForSomebodyElse(outcomes))
                .isInstanceOfAny(AuthenticationException.class, AccessDeniedException.class);
        assertThat(outcomes).containsExactly(TransactionSynchronization.STATUS_ROLLED_BACK);
    }

    @Test
    void springRetryTriesABusyKeyAgain() {
        tester.makeBusy("stock");

        assertThat(retrying.buy()).isEqualTo("gave up after 3");
    }

    @Test
    void aCircuitBreakersFallbackAnswersForABusyKeyButNotForACallerWithNoLogin() {
        tester.makeBusy("stock");

        assertThat(shop.buyBehindABreaker()).isEqualTo("LockTimeoutException");
        assertThatThrownBy(shop::buyBehindABreakerAsMember)
                .isInstanceOfAny(AuthenticationException.class, AccessDeniedException.class);
    }

    @Test
    void aBadArgumentIsRefusedWithoutWaitingForTheLock() {
        tester.makeBusy("stock");

        assertThatThrownBy(() -> shop.buyMany(-1)).isInstanceOf(ConstraintViolationException.class);
        assertThatThrownBy(() -> shop.buyMany(1)).isInstanceOf(LockTimeoutException.class);
    }

    @Test
    void aCacheIsReadUnderTheLockWhateverItsOrder() {
        assertThat(shop.price()).isEqualTo(5);
        tester.makeBusy("price");

        assertThatThrownBy(shop::price).isInstanceOf(LockTimeoutException.class);
    }

    @Validated
    static class Shop {
        @PreAuthorize("hasRole('MEMBER')")
        @ZkLock(key = "stock", fallback = "queue")
        @Transactional
        public String buyAsMember() {
            return "bought";
        }

        String queue() {
            return "queued";
        }

        @PostAuthorize("returnObject == 'mine'")
        @ZkLock("order")
        @Transactional
        public String buyForSomebodyElse(List<Integer> outcomes) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    outcomes.add(status);
                }
            });
            return "theirs";
        }

        @CircuitBreaker(name = "shop", fallbackMethod = "explain")
        @ZkLock("stock")
        public String buyBehindABreaker() {
            return "bought";
        }

        @PreAuthorize("hasRole('MEMBER')")
        @CircuitBreaker(name = "shop", fallbackMethod = "explain")
        @ZkLock("stock")
        public String buyBehindABreakerAsMember() {
            return "bought";
        }

        public String explain(Exception failure) {
            return failure.getClass().getSimpleName();
        }

        @ZkLock("stock")
        public void buyMany(@Positive int quantity) {}

        @Cacheable("prices")
        @ZkLock("price")
        public int price() {
            return 5;
        }
    }

    static class Retrying {
        @Retryable(retryFor = LockTimeoutException.class, backoff = @Backoff(1))
        @ZkLock("stock")
        public String buy() {
            return "bought";
        }

        @Recover
        public String giveUp(LockTimeoutException busy) {
            return "gave up after " + RetrySynchronizationManager.getContext().getRetryCount();
        }
    }

    @Configuration
    @EnableTransactionManagement(order = 0)
    @EnableCaching(order = -100)
    @EnableMethodSecurity
    @EnableRetry
    @Import({Shop.class, Retrying.class, ConcurrentMapCacheManager.class})
    static class Application {
        @Bean
        static MethodValidationPostProcessor validation() {
            return new MethodValidationPostProcessor();
        }

        @Bean
        JdbcTransactionManager transactionManager() {
            return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        }

        @Bean
        CircuitBreakerAspect circuitBreakers() {
            SpelResolver plainText = (method, arguments, text) -> text;
            return new CircuitBreakerAspect(
                    new CircuitBreakerConfigurationProperties(),
                    CircuitBreakerRegistry.ofDefaults(),
                    List.of(),
                    new FallbackExecutor(plainText, new FallbackDecorators(List.of())),
                    plainText);
        }
    }
}
