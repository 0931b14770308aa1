package io.github.zklock.scenarios.data;

import static io.github.zklock.scenarios.data.Store.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.zklock.LockRequest;
import io.github.zklock.StaleReadException;
import io.github.zklock.scenarios.data.store.Account;
import io.github.zklock.scenarios.data.store.Coupon;
import io.github.zklock.scenarios.data.store.Product;
import io.github.zklock.scenarios.data.store.Review;
import io.github.zklock.scenarios.data.store.Supplier;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.Test;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class PersistenceContextTest {

    final Store store = Store.onH2();
    final long id = store.newProduct();

    @Test
    void fortyBuyersWhoseControllerLooksTheProductUpTakeFortyItems() {
        List<String> answers = store.post(Collections.nCopies(40, "/products/" + id + "/purchases"));

        assertThat(store.stock(id)).isEqualTo(60);
        assertThat(answers).containsOnly("200 0 reviews");
    }

    @Test
    void whatTheCallersTransactionHasReadIsReadAgain() {
        store.inTransaction(() -> {
            product();
            store.rivalBuys(id);
            store.checkout.buy(id);
        });

        assertThat(store.stock(id)).isEqualTo(98);
    }

    @Test
    void anEntityThatIsPassedAsAnArgumentIsUpToDate() {
        store.inView(() -> {
            Product product = product();
            store.rivalBuys(id);
            store.checkout.buy(product);
        });

        assertThat(store.stock(id)).isEqualTo(98);
    }

    @Test
    void theTemplateRefreshesValuesEmbeddablesAndWhatPostLoadDerives() {
        store.inView(() -> {
            Product product = product();
            store.rival(id, "UPDATE product SET stock = 0, width = 7, notes = 'new' WHERE id = ?");

            locked(() -> {
                assertThat(product()).isSameAs(product);
                assertThat(product.soldOut).isTrue();
                assertThat(product.size).isEqualTo(new Product.Size(7, 1));
                assertThat(product.notes.text).isEqualTo("new");
            });
        });
    }

    @Test
    void aReadOnlyEntityIsRefreshedToo() {
        TransactionTemplate readOnly = new TransactionTemplate(store.transaction.getTransactionManager());
        readOnly.setReadOnly(true);
        long account = newAccount();
        readOnly.executeWithoutResult(status -> {
            Account read = store.entities.find(Account.class, account);
            store.rival(account, "UPDATE account SET balance = 7, version = 1 WHERE id = ?");

            locked(() -> assertThat(List.of((long) read.balance, read.version)).containsExactly(7L, 1L));
        });
    }

    @Test
    void aProxyShowsTheNewValuesAndAnAssociationItsNewTarget() {
        long first = newSupplier("First");
        long second = newSupplier("Second");
        store.outside.update("UPDATE product SET supplier_id = ? WHERE id = ?", first, id);
        store.inView(() -> {
            Product product = product();
            Supplier proxy = product.supplier;
            assertThat(proxy.getName()).isEqualTo("First");
            store.rival(first, "UPDATE supplier SET name = 'Renamed' WHERE id = ?");
            store.rival(id, "UPDATE product SET supplier_id = " + second + " WHERE id = ?");

            locked(() -> {
                assertThat(proxy.getName()).isEqualTo("Renamed");
                assertThat(product.supplier.getName()).isEqualTo("Second");
                assertThat(store.entities.contains(product.supplier)).isTrue();
            });
        });
    }

    @Test
    void collectionsAreRefreshedInPlaceAndNothingIsWrittenBack() {
        Statistics statistics = store.statistics();
        statistics.clear();
        long kept = newReview(5);
        long deleted = newReview(1);
        store.outside.update("INSERT INTO product_prices (product_id, country, price) VALUES (?, 'NL', 10)", id);
        store.inView(() -> {
            Product product = product();
            List<Review> reviews = product.reviews;
            assertThat(reviews.size() + product.tags.size() + product.prices.size())
                    .isEqualTo(3);
            long added = newReview(3);
            store.rival(deleted, "DELETE FROM review WHERE id = ?");
            store.rival(
                    id,
                    "INSERT INTO product_tags (product_id, tags) VALUES (?, 'rare')",
                    "UPDATE product_prices SET price = 12 WHERE product_id = ?");

            locked(() -> {
                assertThat(reviews).extracting(review -> review.id).containsExactlyInAnyOrder(kept, added);
                assertThat(reviews)
                        .allSatisfy(review -> assertThat(review.product).isSameAs(product));
                assertThat(product.tags).containsExactly("rare");
                assertThat(product.prices).containsExactly(Map.entry("NL", 12));
            });
            assertThat(statistics.getCollectionUpdateCount() + statistics.getEntityDeleteCount())
                    .isZero();
        });
    }

    @Test
    void aCollectionStaysFilteredAndALazyOneStaysLazy() {
        newReview(1);
        store.inView(() -> {
            store.entities.unwrap(Session.class).enableFilter("atLeast").setParameter("stars", 3);
            Product product = product();
            assertThat(product.reviews).isEmpty();
            long good = newReview(4);

            locked(() -> {
                assertThat(product.reviews).extracting(review -> review.id).containsExactly(good);
                assertThat(Hibernate.isInitialized(product.tags)).isFalse();
            });
        });
    }

    @Test
    void anUnsavedChangeSurvivesBesideTheRivalsChangeOfAnotherField() {
        store.inTransaction(() -> {
            Product product = product();
            product.name = "Renamed";
            product.size = new Product.Size(1, 9);
            product.notes.text = "mine";
            store.rival(id, "UPDATE product SET stock = 50, width = 7 WHERE id = ?");
            store.checkout.buy(id);
        });

        assertThat(store.outside
                        .queryForMap("SELECT name, stock, width, height, notes FROM product WHERE id = ?", id)
                        .values())
                .containsExactly("Renamed", 49, 7, 9, "mine");
    }

    @Test
    void unsavedElementsSurviveBesideTheRivals() {
        long removed = newReview(1);
        store.outside.update("INSERT INTO product_tags (product_id, tags) VALUES (?, 'old')", id);
        store.inTransaction(() -> {
            Product product = product();
            product.tags.remove("old");
            product.tags.add("mine");
            product.reviews.removeIf(review -> review.id == removed);
            Review review = new Review();
            review.id = Store.newId();
            review.stars = 2;
            review.product = product;
            product.reviews.add(review);
            newReview(3);
            store.rival(id, "INSERT INTO product_tags (product_id, tags) VALUES (?, 'theirs')");

            locked(() -> {
                assertThat(product.tags).containsExactlyInAnyOrder("mine", "theirs");
                assertThat(product.reviews).hasSize(2);
            });
        });

        assertThat(store.outside.queryForList("SELECT tags FROM product_tags WHERE product_id = ?", String.class, id))
                .containsExactlyInAnyOrder("mine", "theirs");
        assertThat(store.outside.queryForList("SELECT stars FROM review WHERE product_id = ?", Integer.class, id))
                .containsExactlyInAnyOrder(2, 3);
    }

    @Test
    void anUnsavedChangeToAValueThatTheRivalChangedTooIsRefusedAndTheKeyIsFree() {
        store.inView(() -> {
            Product product = product();
            product.stock--;
            store.rival(id, "UPDATE product SET stock = 99, name = 'Theirs' WHERE id = ?");

            assertThatThrownBy(() -> store.checkout.buy(id))
                    .isInstanceOf(StaleReadException.class)
                    .hasMessageContainingAll("Product.stock", "inside the lock");
            assertThat(product.name).isEqualTo("Ticket");
        });

        store.rivalBuys(id);
        assertThat(store.stock(id)).isEqualTo(98);
    }

    @Test
    void aCollectionThatWasReplacedIsNotWrittenOverTheRivalsElements() {
        store.inView(() -> {
            Product product = product();
            product.tags = new HashSet<>(product.tags);
            store.rival(id, "INSERT INTO product_tags (product_id, tags) VALUES (?, 'theirs')");

            assertThatThrownBy(() -> store.checkout.buy(id))
                    .isInstanceOf(StaleReadException.class)
                    .hasMessageContaining("Product.tags");
        });
    }

    @Test
    void aTimeThatTheDatabaseRoundedIsNoRivalsChange() {
        Instant saved = Instant.parse("2020-01-01T00:00:00.123456789Z");
        store.inView(() -> {
            store.inTransaction(() -> product().viewedAt = saved);
            product().viewedAt = saved.plusSeconds(1);
            store.checkout.buy(id);
        });

        assertThat(product().viewedAt).isAfter(saved.plusMillis(999));
    }

    @Test
    void whatTheDatabaseMadeOfThisTransactionsOwnWriteIsNoRivalsChange() {
        store.inTransaction(() -> {
            product().name = "first";
            store.entities.flush();
            store.jdbc.update("UPDATE product SET name = UPPER(name) WHERE id = ?", id);
            product().name = "second";
            store.checkout.buy(id);
        });

        assertThat(product().name).isEqualTo("second");
    }

    @Test
    void aListenerThatLocksAfterTheCommitSeesTheRivalsWork() {
        store.inTransaction(() -> {
            Product product = product();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    store.rivalBuys(id);
                    store.locks.run(
                            LockRequest.of(key(id)),
                            lock -> assertThat(product().stock).isEqualTo(99));
                    assertThat(product.stock).isEqualTo(99);
                }
            });
        });
    }

    @Test
    void whatIsYetToBeInsertedOrDeletedStaysSo() {
        long review = newReview(1);
        Product fresh = new Product();
        fresh.id = Store.newId();
        fresh.stock = 5;
        store.inTransaction(() -> {
            store.entities.persist(fresh);
            store.entities.remove(store.entities.find(Review.class, review));
            store.checkout.buy(fresh.id);
        });

        assertThat(store.stock(fresh.id)).isEqualTo(4);
        assertThat(store.entities.find(Review.class, review)).isNull();
    }

    @Test
    void aLazyAttributeThatHasBeenReadIsReadAgain() {
        long account = newAccount();
        store.inView(() -> {
            Account read = store.entities.find(Account.class, account);
            assertThat(read.terms).isNull();
            store.rival(account, "UPDATE account SET terms = 'New', version = 1 WHERE id = ?");

            locked(() -> assertThat(read.terms).isEqualTo("New"));
        });
    }

    @Test
    void aVersionedEntityIsWrittenWithItsNewVersion() {
        long account = newAccount();
        store.inView(() -> {
            Account read = store.entities.find(Account.class, account);
            store.rival(account, "UPDATE account SET balance = 50, version = 1 WHERE id = ?");
            locked(() -> read.balance--);
        });

        assertThat(store.outside
                        .queryForMap("SELECT balance, version FROM account WHERE id = ?", account)
                        .values())
                .containsExactly(49, 2L);
    }

    @Test
    void anUnsavedChangeToAnOutdatedVersionIsStillAConflict() {
        long account = newAccount();
        store.inView(() -> {
            store.entities.find(Account.class, account).holder = "Mine";
            store.rival(account, "UPDATE account SET balance = 50, version = 1 WHERE id = ?");

            assertThatThrownBy(() -> locked(() -> {}))
                    .isInstanceOf(StaleReadException.class)
                    .hasMessageContaining("Account.version");
        });
    }

    @Test
    void aRowThatWasDeletedMeanwhileIsNotFound() {
        store.inView(() -> {
            product();
            store.rival(id, "DELETE FROM product WHERE id = ?");

            locked(() -> assertThat(store.products.findById(id)).isEmpty());
            locked(() -> assertThat(store.products.findById(id)).isEmpty());
        });
    }

    @Test
    void aWriteToARowThatWasDeletedMeanwhileFails() {
        store.inView(() -> {
            Product product = product();
            store.rival(id, "DELETE FROM product WHERE id = ?");

            assertThatThrownBy(() -> store.checkout.buy(product)).isInstanceOf(OptimisticLockingFailureException.class);
        });

        assertThat(store.products.existsById(id)).isFalse();
    }

    @Test
    void aWriteDoesNotBringBackARowThatWasDeletedByAFlag() {
        store.outside.update("INSERT INTO coupon (id, uses, withdrawn) VALUES (?, 0, false)", id);
        store.inView(() -> {
            Coupon coupon = store.entities.find(Coupon.class, id);
            store.rival(id, "UPDATE coupon SET withdrawn = true WHERE id = ?");

            assertThatThrownBy(() -> locked(() -> coupon.uses++)).isInstanceOf(OptimisticLockingFailureException.class);
        });

        assertThat(store.entities.find(Coupon.class, id)).isNull();
    }

    @Test
    void theContextOfEveryEntityManagerFactoryIsRefreshed() {
        LocalContainerEntityManagerFactoryBean second = new LocalContainerEntityManagerFactoryBean();
        second.setDataSource(store.bean(DataSource.class));
        second.setManagedTypes(PersistenceManagedTypes.of(Supplier.class.getName()));
        second.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        second.setJpaPropertyMap(Map.of("hibernate.cache.use_second_level_cache", false));
        second.afterPropertiesSet();
        EntityManager others = SharedEntityManagerCreator.createSharedEntityManager(second.getObject());
        long supplierId = newSupplier("Old");

        store.inView(() -> {
            Product product = product();
            new TransactionTemplate(new JpaTransactionManager(second.getObject())).executeWithoutResult(status -> {
                Supplier supplier = others.find(Supplier.class, supplierId);
                store.rival(supplierId, "UPDATE supplier SET name = 'New' WHERE id = ?");
                store.rivalBuys(id);

                store.locks.run(
                        LockRequest.of(key(id)),
                        lock -> assertThat(supplier.getName() + product.stock).isEqualTo("New99"));
            });
        });
        second.destroy();
    }

    @Test
    void aCallThatOptsOutReadsNothingAgain() {
        store.inView(() -> {
            Product product = product();
            store.rivalBuys(id);

            store.locks.run(
                    LockRequest.of(key(id)).freshReads(false),
                    lock -> assertThat(product.stock).isEqualTo(100));
        });
    }

    private Product product() {
        return store.products.findById(id).orElseThrow();
    }

    private void locked(Runnable body) {
        store.locks.run(LockRequest.of(key(id)), lock -> store.inTransaction(body));
    }

    private long newReview(int stars) {
        long review = Store.newId();
        store.outside.update("INSERT INTO review (id, stars, product_id) VALUES (?, ?, ?)", review, stars, id);
        return review;
    }

    private long newSupplier(String name) {
        long supplier = Store.newId();
        store.outside.update("INSERT INTO supplier (id, name) VALUES (?, ?)", supplier, name);
        return supplier;
    }

    private long newAccount() {
        long account = Store.newId();
        store.outside.update("INSERT INTO account (id, version, balance) VALUES (?, 0, 100)", account);
        return account;
    }
}
