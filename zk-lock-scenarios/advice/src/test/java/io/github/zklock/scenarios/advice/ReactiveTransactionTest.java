package io.github.zklock.scenarios.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.ZkLock;
import io.github.zklock.test.ZkLockTester;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@SmallApplication
@Timeout(60)
class ReactiveTransactionTest {

    static final ConnectionFactory STOCK = ConnectionFactories.get("r2dbc:h2:mem:///stock;DB_CLOSE_DELAY=-1");
    static final DatabaseClient database = DatabaseClient.create(STOCK);

    final TransactionalOperator transaction = TransactionalOperator.create(new R2dbcTransactionManager(STOCK));

    @Autowired
    Shop shop;

    @Autowired
    Checkout checkout;

    @Autowired
    DistributedLockTemplate locks;

    @Autowired
    ZkLockTester tester;

    @BeforeEach
    void stockUp() {
        database.sql("DROP TABLE IF EXISTS product; CREATE TABLE product (sold INT); INSERT INTO product VALUES (0)")
                .then()
                .block();
    }

    @Test
    void noUpdateIsLostInsideACallersTransaction() {
        Flux.range(0, 40)
                .flatMap(buyer -> checkout.buyAndPay().subscribeOn(Schedulers.boundedElastic()), 8)
                .blockLast();

        assertThat(sold().block()).isEqualTo(40);
    }

    @Test
    void theKeyLastsUntilAnOperatorsTransactionEndsUnlessItOptsOut() {
        Mono<List<Boolean>> freeInside = shop.buy()
                .then(shop.printLabel())
                .then(Flux.concat(isFree("stock"), isFree("printer")).collectList());

        assertThat(transaction.transactional(freeInside).block()).containsExactly(false, true);
        assertThat(isFree("stock").block()).isTrue();
    }

    @Test
    void callsInOneTransactionShareTheKeyAndTakeTurns() {
        transaction
                .transactional(Flux.range(0, 20).flatMap(item -> item % 2 == 0 ? shop.buy() : shop.buyAndPrint()))
                .blockLast();

        assertThat(sold().block()).isEqualTo(20);
        assertThat(isFree("stock").block()).isTrue();
    }

    @Test
    void theKeyOutlastsTheInnerTransactionOfAnotherManager() {
        TransactionalOperator audit = TransactionalOperator.create(
                new R2dbcTransactionManager(ConnectionFactories.get("r2dbc:h2:mem:///audit")));
        Mono<Boolean> freeInside = audit.transactional(shop.buyInAnyTransaction())
                .then(Mono.delay(Duration.ofMillis(50)))
                .then(isFree("stock"));

        assertThat(transaction.transactional(freeInside).block()).isFalse();
        assertThat(soldOnceFree()).isOne();
    }

    @Test
    void workThatSuspendsTheTransactionReentersItsKeys() {
        Mono<Void> suspending = shop.printLabelOfStock();
        TransactionalOperator outside = TransactionalOperator.create(
                new R2dbcTransactionManager(STOCK),
                new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NOT_SUPPORTED));

        transaction
                .transactional(shop.buy().then(outside.transactional(suspending)))
                .block();

        assertThat(soldOnceFree()).isOne();
    }

    @Test
    void aLossBeforeTheCallersCommitRollsBack() {
        Mono<Object> losing = shop.buy()
                .then(Mono.fromRunnable(() -> tester.loseHold("stock")).subscribeOn(Schedulers.boundedElastic()));

        assertThatThrownBy(transaction.transactional(losing)::block).isInstanceOf(LockLostException.class);
        assertThat(sold().block()).isZero();
    }

    @Test
    void aCancelledTransactionRollsBackAndFreesTheKey() {
        assertThat(transaction
                        .transactional(shop.buy().thenMany(Flux.just("paid").concatWith(Flux.never())))
                        .blockFirst())
                .isEqualTo("paid");

        assertThat(soldOnceFree()).isZero();
    }

    private int soldOnceFree() {
        return locks.execute("stock", Duration.ofSeconds(30), lock -> sold().block());
    }

    private Mono<Boolean> isFree(String key) {
        return Mono.fromCallable(() -> {
                    Optional<HeldLock> lock = locks.tryAcquire(key, Duration.ZERO);
                    lock.ifPresent(HeldLock::close);
                    return lock.isPresent();
                })
                .subscribeOn(Schedulers.boundedElastic());
    }

    static Mono<Integer> sold() {
        return database.sql("SELECT sold FROM product")
                .map(row -> row.get(0, Integer.class))
                .one();
    }

    static Mono<Void> sellOne() {
        return sold().delayElement(Duration.ofMillis(1))
                .flatMap(sold -> database.sql("UPDATE product SET sold = :sold")
                        .bind("sold", sold + 1)
                        .then());
    }

    static class Shop {
        @ZkLock("stock")
        @Transactional
        public Mono<Void> buy() {
            return sellOne();
        }

        @ZkLock("stock")
        public Mono<Void> buyInAnyTransaction() {
            return sellOne();
        }

        @ZkLock("stock")
        @ZkLock("label")
        public Mono<Void> buyAndPrint() {
            return sellOne();
        }

        @ZkLock(key = "stock", waitFor = "0")
        public Mono<Void> printLabelOfStock() {
            return Mono.empty();
        }

        @ZkLock(key = "printer", untilTransactionEnds = false)
        public Mono<Void> printLabel() {
            return Mono.empty();
        }
    }

    static class Checkout {
        @Autowired
        Shop shop;

        @Transactional
        public Mono<Void> buyAndPay() {
            return shop.buy().then(Mono.delay(Duration.ofMillis(10))).then();
        }
    }

    @Configuration
    @EnableTransactionManagement
    @Import({Shop.class, Checkout.class})
    static class Application {
        @Bean
        R2dbcTransactionManager transactionManager() {
            return new R2dbcTransactionManager(STOCK);
        }
    }
}
