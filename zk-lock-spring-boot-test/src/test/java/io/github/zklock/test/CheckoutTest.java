package io.github.zklock.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.mockito.AdditionalAnswers.answerVoid;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.verifyNoInteractions;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.LockTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

/** Tests an application as the manual shows it. */
@TestPropertySource(properties = "zk.lock.root=/own-locks")
@SpringBootTest
@EmbeddedZooKeeper
class CheckoutTest {

    @Autowired
    Checkout checkout;

    @Autowired
    ZkLockTester locks;

    @MockitoBean
    Checkout.Payments payments;

    @Autowired
    DistributedLockTemplate template;

    @Test
    void aBusyProductIsNotCharged() {
        locks.makeBusy("product-42");

        assertThatExceptionOfType(LockTimeoutException.class).isThrownBy(() -> checkout.buy(42));
        verifyNoInteractions(payments);
    }

    @Test
    void aLockThatIsLostDuringThePaymentFailsThePurchase() {
        doAnswer(answerVoid(id -> locks.loseHold("product-42"))).when(payments).charge(42);

        assertThatExceptionOfType(LockLostException.class).isThrownBy(() -> checkout.buy(42));
    }

    @RepeatedTest(2)
    void aBusyKeyIsFreeAgainInTheNextTest() {
        assertThat(checkout.buy(7)).isPositive();
        locks.makeBusy("product-7");
    }

    @Test
    void freeingAKeyLetsItsWaiterIn() {
        locks.makeBusy("a/b");
        locks.makeBusy("a/b");
        assertThat(template.tryAcquire("a/b", Duration.ZERO)).isEmpty();
        CompletableFuture<HeldLock> waiter = template.acquireAsync("a/b", Duration.ofSeconds(30));

        locks.free("a/b");

        assertThat(waiter).succeedsWithin(Duration.ofSeconds(30)).satisfies(HeldLock::close);
    }

    @Test
    void theHolderKnowsOfItsLossWhenTheCallReturnsAndTheWaiterIsSpared() throws Exception {
        HeldLock holder = template.acquire("k");
        CompletableFuture<HeldLock> waiter = template.acquireAsync("k", Duration.ofSeconds(30));

        locks.loseHold("k");

        assertThat(holder.isHeld()).isFalse();
        assertThatExceptionOfType(LockLostException.class).isThrownBy(holder::close);
        try (HeldLock next = waiter.get()) {
            assertThat(next.isHeld()).isTrue();
        }
    }

    @Test
    void losingAKeyThatIsNotHeldIsAMistakeInTheTest() {
        assertThatIllegalStateException()
                .isThrownBy(() -> locks.loseHold("product-1"))
                .withMessageContaining("does not hold \"product-1\"");
    }

    @SpringBootConfiguration
    @EnableAutoConfiguration
    @Import(Checkout.class)
    static class Application {}
}
