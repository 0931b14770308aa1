package io.github.zklock.scenarios.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.ZkLock;
import io.github.zklock.test.ZkLockTester;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@SmallApplication
@Timeout(60)
class TemplatePublishersTest {

    static final LockRequest ORDER = LockRequest.of("order-7");

    @Autowired
    DistributedLockTemplate locks;

    @Autowired
    Orders orders;

    @Autowired
    ZkLockTester tester;

    final AtomicInteger inside = new AtomicInteger();

    @Test
    void eachSubscriptionTakesTheLock() {
        Mono<Long> shipped = locks.executeMono(LockRequest.of("order-7"), lock -> dispatch(lock.fencingToken()));

        assertThat(shipped.block()).isLessThan(shipped.block());
    }

    @Test
    void subscribersOnAThreadThatMustNotBlockGoOneAtATime() {
        assertThat(tenVisits().subscribeOn(Schedulers.single()).toIterable()).containsOnly(1);
    }

    @Test
    void callsInsideReenterAndTakeTurns() {
        assertThat(locks.executeFlux(ORDER, lock -> tenVisits()).toIterable())
                .hasSize(10)
                .containsOnly(1);
        assertThat(orders.around(tenVisits()).toIterable()).hasSize(10).containsOnly(1);
        assertThat(locks.executeFlux(ORDER, lock -> orders.around(Flux.just(1))).blockLast())
                .isOne();
    }

    @Test
    void aBusyKeyArrivesThroughTheResult() {
        tester.makeBusy("order-7");
        Mono<Integer> attempt = locks.executeMono(ORDER.waitFor(Duration.ZERO), this::visit);

        assertThatThrownBy(attempt::block).isInstanceOf(LockTimeoutException.class);
    }

    @Test
    void aLostLockStopsAFlux() {
        Flux<Object> endless = locks.executeFlux(
                ORDER,
                lock -> Mono.fromRunnable(() -> tester.loseHold("order-7"))
                        .thenMany(Flux.never())
                        .subscribeOn(Schedulers.boundedElastic()));

        assertThatThrownBy(endless::blockLast).isInstanceOf(LockLostException.class);
    }

    @Test
    void aBodyThatGivesNoMonoIsRefused() {
        Mono<?> wrong = (Mono<?>) locks.<Object>executeMono(ORDER, lock -> Flux.just(1));

        assertThatThrownBy(wrong::block).hasMessageContainingAll("executeMono", "Return a Mono");
    }

    private Flux<Integer> tenVisits() {
        return Flux.range(0, 10).flatMap(visitor -> locks.executeMono(ORDER, this::visit));
    }

    private Mono<Integer> visit(HeldLock lock) {
        inside.incrementAndGet();
        return Mono.delay(Duration.ofMillis(2)).map(tick -> lock.isHeld() ? inside.getAndDecrement() : -1);
    }

    private static Mono<Long> dispatch(long token) {
        return Mono.just(token);
    }

    static class Orders {
        @ZkLock("order-7")
        public Flux<Integer> around(Flux<Integer> work) {
            return work;
        }
    }

    @Configuration
    @Import(Orders.class)
    static class Application {}
}
