package io.github.zklock.scenarios.data;

import static io.github.zklock.scenarios.data.Store.key;
import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.zklock.LockDeadlockException;
import io.github.zklock.LockException;
import io.github.zklock.LockRequest;
import io.github.zklock.testbed.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The pool has five connections, and a caller waits 30 s for one. */
class ConnectionPoolTest {

    final Store store = Store.onH2();
    final long id = store.newProduct();
    final Queue<LockException> refusals = new ConcurrentLinkedQueue<>();

    @Test
    void requestsThatHaveReadBehindOpenInViewWaitWithoutAConnection() {
        List<String> paths = IntStream.range(0, 50)
                .mapToObj(buyer -> "/products/" + id + (buyer % 2 == 0 ? "/purchases" : "/quick-purchases"))
                .toList();

        assertThat(store.post(paths)).allMatch(answer -> answer.startsWith("200"));
        assertThat(store.stock(id)).isEqualTo(50);
    }

    @Test
    void waitersWhoseTransactionsStarveTheHolderAreRefusedByThePoolsName() {
        store.locks.run(LockRequest.of(key(id)), lock -> {
            CompletableFuture<Void> waiters = fillThePoolWithWaiters(5);
            store.checkout.buy(id);
            assertThat(waiters).isNotDone();
        });

        assertThat(refusals)
                .singleElement()
                .satisfies(refusal -> assertThat(refusal)
                        .isInstanceOf(LockDeadlockException.class)
                        .hasMessageContainingAll("store-pool", "before the transaction"));
        eventually(() -> store.stock(id) == 95);
    }

    @Test
    void aCrowdOfBothKindsIsServedOrRefusedAndNobodyTimesOut() {
        Store.crowd(50, buyer -> {
            if (buyer % 2 == 0) {
                store.checkout.buy(id);
            } else {
                buyInsideATransaction();
            }
        });

        assertThat(refusals).allMatch(LockDeadlockException.class::isInstance);
        assertThat(store.stock(id)).isEqualTo(50 + refusals.size());
    }

    @Test
    void aHolderThatNeedsASecondConnectionGetsOne() {
        store.inTransaction(() -> store.locks.run(LockRequest.of(key(id)), lock -> {
            assertThat(fillThePoolWithWaiters(4)).isNotDone();
            store.checkout.buyInOwnTransaction(id);
        }));

        assertThat(refusals).singleElement().isInstanceOf(LockDeadlockException.class);
        eventually(() -> store.stock(id) == 96);
    }

    @Test
    void waitersBehindASlowHolderThatNeedsNoConnectionAreLeftAlone() {
        CompletableFuture<Void> waiters = store.locks
                .execute(LockRequest.of(key(id)), lock -> {
                    CompletableFuture<Void> waiting = fillThePoolWithWaiters(5);
                    eventually().during(Duration.ofMillis(1200)).until(refusals::isEmpty);
                    return List.of(waiting);
                })
                .get(0);

        Patience.get(waiters);
        assertThat(store.stock(id)).isEqualTo(95);
    }

    private CompletableFuture<Void> fillThePoolWithWaiters(int count) {
        CompletableFuture<Void> done = CompletableFuture.runAsync(
                () -> Store.crowd(count, buyer -> buyInsideATransaction()), Store::onNewThread);
        eventually(
                () -> store.bean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections() == 5);
        return done;
    }

    private void buyInsideATransaction() {
        try {
            store.inTransaction(() -> store.checkout.buy(id));
        } catch (LockException refusal) {
            assertThat(Thread.currentThread().isInterrupted()).isFalse();
            refusals.add(refusal);
        }
    }
}
