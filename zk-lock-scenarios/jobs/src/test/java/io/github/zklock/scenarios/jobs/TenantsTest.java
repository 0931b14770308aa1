package io.github.zklock.scenarios.jobs;

import static io.github.zklock.scenarios.jobs.Apps.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.github.zklock.ClusterMonitor;
import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LeaderElection;
import io.github.zklock.LockKeyCustomizer;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.ZkJob;
import io.github.zklock.ZkLock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Scheduled;
import org.testcontainers.containers.GenericContainer;
import reactor.core.publisher.Mono;

/** An application whose keys get a tenant's prefix, beside one that sees them as they are stored. */
class TenantsTest {

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final Apps apps = new Apps();

    private static ConfigurableApplicationContext app;
    private static DistributedLockTemplate locks;
    private static DistributedLockTemplate stored;

    static class Tenants {
        @Bean
        LockKeyCustomizer tenantPrefix() {
            return key -> currentTenant() + ":" + key;
        }

        static String currentTenant() {
            return Objects.requireNonNull(TENANT.get(), "no tenant");
        }
    }

    static class Orders {
        @ZkLock(key = "order-#<id>", waitFor = "0")
        public String pay(long id) {
            return HeldLock.current().key();
        }

        @ZkLock(key = "order-#<id>", waitFor = "0")
        public Mono<String> ship(long id, Mono<String> then) {
            return Mono.deferContextual(context -> {
                long token = context.get(HeldLock.class).fencingToken("order-" + id);
                return token > 0 ? then : Mono.empty();
            });
        }

        @ZkLock("#root.methodName/#<root.targetClass>/#{#root.targetClass.simpleName}/#{#root.targetClass}")
        public String named() {
            return HeldLock.current().key();
        }

        @Scheduled(cron = "-")
        @ZkJob("report")
        public boolean report() {
            return isBusy("job:report");
        }
    }

    /** It stands for a running container, since a real one needs a Docker engine. */
    static class Container {
        @Bean
        @ServiceConnection(name = "zookeeper")
        GenericContainer<?> zooKeeper() {
            GenericContainer<?> container = mock(GenericContainer.class);
            when(container.isRunning()).thenReturn(true);
            when(container.getHost()).thenReturn("127.0.0.1");
            when(container.getMappedPort(2181)).thenReturn(apps.port);
            return container;
        }
    }

    @BeforeAll
    static void start() {
        app = apps.start(List.of(Tenants.class, Orders.class));
        locks = app.getBean(DistributedLockTemplate.class);
        stored = apps.start(List.of(Container.class), "zk.embedded.enabled=false")
                .getBean(DistributedLockTemplate.class);
    }

    @AfterAll
    static void stop() {
        apps.close();
    }

    @AfterEach
    void forgetTenant() {
        TENANT.remove();
    }

    @Test
    void aServiceConnectionLeadsToItsContainersServer() {
        assertThat(app.getBean(ClusterMonitor.class).instances()).hasSize(2);
    }

    @Test
    void theAnnotationLocksEachTenantsOwnKey() {
        try (HeldLock elsewhere = stored.acquire("acme:order-1")) {
            TENANT.set("acme");
            assertThatThrownBy(() -> app.getBean(Orders.class).pay(1)).isInstanceOf(LockTimeoutException.class);
            TENANT.set("zeta");
            assertThat(app.getBean(Orders.class).pay(1)).isEqualTo("order-1");
        }
    }

    @Test
    void soDoesEachFormOfTheTemplate() {
        Lock view = locks.asLock("c");
        TENANT.set("acme");
        view.lock();
        try (HeldLock both = locks.acquire(LockRequest.of(List.of("b", "a")));
                HeldLock async = locks.acquireAsync("d", Duration.ZERO).join()) {
            assertThat(List.of("acme:a", "acme:b", "acme:c", "acme:d")).allMatch(TenantsTest::isBusy);
            assertThat(both.keys()).containsExactly("a", "b");
            long again = locks.execute(both.key(), Duration.ZERO, HeldLock::fencingToken);
            assertThat(again).isEqualTo(both.fencingToken("a"));
        } finally {
            view.unlock();
        }
    }

    @Test
    void aNestedReactiveCallOfAnotherTenantDoesNotReenter() {
        Orders orders = app.getBean(Orders.class);
        Mono<String> asZeta = orders.ship(2, Mono.just("shipped")).doFirst(() -> TENANT.set("zeta"));
        TENANT.set("acme");
        assertThat(orders.ship(2, asZeta).block()).isEqualTo("shipped");

        TENANT.set("acme");
        try (HeldLock elsewhere = stored.acquire("zeta:order-2", Duration.ofSeconds(30))) {
            assertThatThrownBy(orders.ship(2, asZeta)::block).isInstanceOf(LockTimeoutException.class);
        }
    }

    @Test
    void jobsAndRolesNeedNoTenant() {
        assertThat(app.getBean(Orders.class).report()).isTrue();
        app.getBean(LeaderElection.class).standFor("indexer");
        eventually().until(() -> app.getBean(LeaderElection.class).isLeader("indexer"));
        assertThat(isBusy("leader:indexer")).isTrue();
    }

    @Test
    void aKeyMayNameItsMethodAndClass() {
        TENANT.set("acme");
        String type = Orders.class.getName();
        assertThat(app.getBean(Orders.class).named()).isEqualTo("named/" + type + "/Orders/" + type);
    }

    private static boolean isBusy(String key) {
        Optional<HeldLock> lock = stored.tryAcquire(key, Duration.ZERO);
        lock.ifPresent(HeldLock::close);
        return lock.isEmpty();
    }
}
