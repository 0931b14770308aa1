package io.github.zklock.scenarios.data;

import static io.github.zklock.scenarios.data.Store.key;
import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_COMMITTED;

import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import io.github.zklock.StaleReadException;
import io.github.zklock.testbed.Patience;
import java.time.Duration;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds on every database, for a caller whose transaction reads from a snapshot. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
abstract class SnapshotContract {

    Store store;
    long id;

    abstract Store start();

    /** {@code ISOLATION_DEFAULT} where the database reads from snapshots unless it is told otherwise. */
    abstract int snapshotIsolation();

    @BeforeAll
    void startStore() {
        store = start();
        // Other tests may have used up the exact starts that a kind of transaction gets before its first lock.
        afterARead(store.transaction, () -> store.locks.run(LockRequest.of("first-" + Store.newId()), lock -> {}));
    }

    @BeforeEach
    void addProduct() {
        id = store.newProduct();
    }

    @Test
    void aRivalThatCameAndWentSinceTheSnapshotFailsTheCallAndARetrySucceeds() {
        for (TransactionTemplate transaction : List.of(store.transaction, store.jdbcTransaction())) {
            assertThatThrownBy(() -> afterARead(transaction, () -> {
                        store.rivalBuys(id);
                        store.checkout.buyWithSql(id);
                    }))
                    .isInstanceOf(StaleReadException.class)
                    .hasMessageContainingAll(
                            key(id), "before the transaction", "REQUIRES_NEW", "READ_COMMITTED", "checkSnapshot");

            afterARead(transaction, () -> store.checkout.buyWithSql(id));
        }

        assertThat(store.stock(id)).isEqualTo(96);
    }

    @Test
    void anotherThreadOfThisInstanceIsARivalToo() {
        assertThatThrownBy(() -> afterARead(store.transaction, () -> {
                    Store.crowd(1, rival -> store.checkout.buy(id));
                    store.checkout.buy(id);
                }))
                .isInstanceOf(StaleReadException.class);
    }

    @Test
    void aHolderThatWasThereBeforeTheSnapshotAndLeftAfterItIsARival() {
        HeldLock holder = Patience.get(Store.OTHER_INSTANCE.acquireAsync(LockRequest.of(key(id))));

        assertThatThrownBy(() -> afterARead(store.transaction, () -> {
                    holder.close();
                    store.checkout.buy(id);
                }))
                .isInstanceOf(StaleReadException.class);
    }

    @Test
    void aRivalIsNoticedWhenTheKeysNodeHasBeenSweptSince() {
        assertThatThrownBy(() -> afterARead(store.transaction, () -> {
                    store.rivalBuys(id);
                    eventually().ignoreExceptions().until(() -> {
                        store.bean(CuratorFramework.class).delete().quietly().forPath("/locks/" + key(id));
                        return true;
                    });
                    store.checkout.buy(id);
                }))
                .isInstanceOf(StaleReadException.class);
    }

    @Test
    void aSingleAttemptOnAHeldKeyIsBusyAsEver() {
        try (HeldLock holder = Patience.get(Store.OTHER_INSTANCE.acquireAsync(LockRequest.of(key(id))))) {
            afterARead(
                    store.transaction,
                    () -> assertThat(store.locks.tryAcquire(
                                    LockRequest.of(holder.key()).waitFor(Duration.ZERO)))
                            .isEmpty());
        }
    }

    @Test
    void callersThatTakeTurnsAreNeverRefused() {
        for (int turn = 0; turn < 10; turn++) {
            store.rivalBuys(id);
            // Another instance's node counts as a holder until its deletion, which its release does not wait for.
            eventually(() -> store.bean(CuratorFramework.class)
                    .getChildren()
                    .forPath("/locks/" + key(id))
                    .isEmpty());
            afterARead(store.transaction, () -> store.checkout.buy(id));
            afterARead(store.transaction, () -> store.checkout.buy(id));
        }

        assertThat(store.stock(id)).isEqualTo(70);
    }

    @Test
    void holdersOfOtherKeysAreNoRivals() {
        long second = store.newProduct();
        afterARead(store.transaction, () -> {
            store.rivalBuys(store.newProduct());
            store.checkout.buy(id);
            store.checkout.buy(second);
        });

        assertThat(store.stock(id) + store.stock(second)).isEqualTo(198);
    }

    @Test
    void theFirstUseWarnsEvenWithNoRival(CapturedOutput output) {
        LockRequest request = LockRequest.of(key(id)).name("audit-" + id);
        for (int use = 0; use < 2; use++) {
            afterARead(store.transaction, () -> store.locks.run(request, lock -> {}));
        }

        assertThat(output.getOut().lines().filter(line -> line.contains(request.name())))
                .singleElement()
                .asString()
                .contains("WARN", "REQUIRES_NEW");
    }

    @Test
    void aCrowdThatRetriesLosesNoUpdate() {
        Store.crowd(4, buyer -> {
            for (int purchase = 0; purchase < 15; purchase++) {
                if (buyer == 0) {
                    store.rivalBuys(id);
                } else {
                    eventually().ignoreException(StaleReadException.class).until(() -> {
                        afterARead(store.transaction, () -> store.checkout.buy(id));
                        return true;
                    });
                }
            }
        });

        assertThat(store.stock(id)).isEqualTo(40);
    }

    @Test
    void aBodyWithATransactionOfItsOwnIsNotRefused() {
        afterARead(store.transaction, () -> {
            store.rivalBuys(id);
            store.checkout.buyInOwnTransaction(id);
        });

        assertThat(store.stock(id)).isEqualTo(98);
    }

    @Test
    void aCallThatOptsOutAndAPermitAreNotRefused() {
        LockRequest request = LockRequest.of(key(id));
        for (LockRequest exempt : List.of(request.checkSnapshot(false), request.permits(2))) {
            afterARead(store.transaction, () -> {
                store.rivalBuys(id);
                store.locks.run(exempt, lock -> assertThat(lock.isHeld()).isTrue());
            });
        }
    }

    @Test
    void readCommittedIsNotRefused() {
        at(ISOLATION_READ_COMMITTED, store.transaction).executeWithoutResult(status -> {
            assertThat(store.products.findById(id)).isPresent();
            store.rivalBuys(id);
            store.checkout.buy(id);
        });

        assertThat(store.stock(id)).isEqualTo(98);
    }

    @Test
    void aRefusalLeavesTheCallersTransactionUsable() {
        long other = store.newProduct();
        afterARead(store.transaction, () -> {
            store.rivalBuys(id);
            assertThatThrownBy(() -> store.checkout.buy(id)).isInstanceOf(StaleReadException.class);
            store.products.findById(other).orElseThrow().stock = 1;
        });

        assertThat(store.stock(other)).isEqualTo(1);
    }

    void afterARead(TransactionTemplate transaction, Runnable work) {
        at(snapshotIsolation(), transaction).executeWithoutResult(status -> {
            store.jdbc.queryForObject("SELECT COUNT(*) FROM product WHERE id = ?", Long.class, id);
            work.run();
        });
    }

    static TransactionTemplate at(int isolation, TransactionTemplate transaction) {
        TransactionTemplate copy = new TransactionTemplate(transaction.getTransactionManager());
        copy.setIsolationLevel(isolation);
        return copy;
    }
}
