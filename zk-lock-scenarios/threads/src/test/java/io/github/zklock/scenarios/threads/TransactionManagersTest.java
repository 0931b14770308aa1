package io.github.zklock.scenarios.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.LockLostException;
import io.github.zklock.ZkLock;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionManagersTest {

    static final DataSource STOCK = database();
    static final JdbcTemplate JDBC = new JdbcTemplate(STOCK);

    static App app;

    @BeforeAll
    static void start() {
        JDBC.execute("create table counter (total int); insert into counter values (0)");
        app = App.start(WebApplicationType.NONE, Managers.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void reset() {
        JDBC.update("update counter set total = 0");
    }

    @Test
    void noUpdateIsLostWhenAnotherManagersTransactionLiesBetween() {
        inParallel(() -> in("stock", () -> in("audit", app.bean(Counter.class)::increment)));

        assertThat(total()).isEqualTo(80);
    }

    @Test
    void noUpdateIsLostUnderAManagerWithoutSynchronization() {
        inParallel(() -> in("unsynchronized", app.bean(Counter.class)::incrementInCallersTransaction));

        assertThat(total()).isEqualTo(80);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fromFactory", "early", "earlyFromFactory"})
    void aLostLockRollsBackWhereverTheManagerCameFrom(String manager) {
        assertThatThrownBy(() -> app.locks()
                        .run(
                                "counter",
                                Duration.ZERO,
                                lock -> in(manager, () -> {
                                    JDBC.update("update counter set total = 1");
                                    app.rival().loseHold("counter");
                                })))
                .isInstanceOf(LockLostException.class);

        assertThat(total()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            ints = {TransactionDefinition.PROPAGATION_REQUIRES_NEW, TransactionDefinition.PROPAGATION_NOT_SUPPORTED})
    void aSuspendedTransactionKeepsNoKey(int propagation) {
        TransactionTemplate apart = new TransactionTemplate(manager("stock"));
        apart.setPropagationBehavior(propagation);

        in("stock", () -> {
            apart.executeWithoutResult(status -> app.bean(Counter.class).increment());
            assertThat(app.isFree("counter")).isTrue();
        });
    }

    @Test
    void aListenerAfterTheCommitRunsUnderTheKeyAndMayTakeOthers() {
        Receipts receipts = app.bean(Receipts.class);

        in("stock", () -> {
            app.context().publishEvent(new Sold());
            app.bean(Counter.class).increment();
        });

        assertThat(receipts.freeKeys()).isEmpty();
        assertThat(receipts.sent()).isTrue();
        assertThat(app.isFree("counter") && app.isFree("receipts")).isTrue();
    }

    static void in(String manager, Runnable work) {
        new TransactionTemplate(manager(manager)).executeWithoutResult(status -> work.run());
    }

    static PlatformTransactionManager manager(String name) {
        return app.context().getBean(name, PlatformTransactionManager.class);
    }

    static void inParallel(Runnable work) {
        Stream.generate(() -> CompletableFuture.runAsync(
                        () -> Stream.generate(() -> work).limit(20).forEach(Runnable::run),
                        task -> new Thread(task).start()))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);
    }

    static int total() {
        return JDBC.queryForObject("select total from counter", Integer.class);
    }

    static DataSource database() {
        return new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    }

    record Sold() {}

    static class Counter {

        @ZkLock("counter")
        @Transactional
        void increment() {
            JDBC.update("update counter set total = ?", total() + 1);
        }

        @ZkLock("counter")
        void incrementInCallersTransaction() {
            JDBC.update("update counter set total = ?", total() + 1);
        }
    }

    static class Receipts {

        private final List<String> freeKeys = new CopyOnWriteArrayList<>();
        private final DistributedLockTemplate locks;
        private volatile boolean sent;

        Receipts(DistributedLockTemplate locks) {
            this.locks = locks;
        }

        @TransactionalEventListener
        @ZkLock("receipts")
        void send(Sold sold) {
            Stream.of("counter", "receipts")
                    .filter(key -> App.isFree(locks, key))
                    .forEach(freeKeys::add);
            sent = true;
        }

        List<String> freeKeys() {
            return freeKeys;
        }

        boolean sent() {
            return sent;
        }
    }

    static class ManagerFactory implements FactoryBean<PlatformTransactionManager> {

        @Override
        public PlatformTransactionManager getObject() {
            return new JdbcTransactionManager(STOCK);
        }

        @Override
        public Class<?> getObjectType() {
            return PlatformTransactionManager.class;
        }
    }

    @Import({Counter.class, Receipts.class})
    static class Managers {

        @Bean
        @Primary
        PlatformTransactionManager stock() {
            return new JdbcTransactionManager(STOCK);
        }

        @Bean
        PlatformTransactionManager audit() {
            return new JdbcTransactionManager(database());
        }

        @Bean
        PlatformTransactionManager unsynchronized() {
            JdbcTransactionManager manager = new JdbcTransactionManager(STOCK);
            manager.setTransactionSynchronization(AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER);
            return manager;
        }

        @Bean
        ManagerFactory fromFactory() {
            return new ManagerFactory();
        }

        @Bean
        static PlatformTransactionManager early() {
            return new JdbcTransactionManager(STOCK);
        }

        @Bean
        static ManagerFactory earlyFromFactory() {
            return new ManagerFactory();
        }

        @Bean
        static BeanFactoryPostProcessor impatient() {
            return beans -> Stream.of("early", "earlyFromFactory").forEach(beans::getBean);
        }
    }
}
