package io.github.zklock.faults;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.testbed.Patience;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The client's packets vanish while its socket stays open, until its session has expired. */
@Tag("server")
class SilentLinkTest extends OnOneServer {

    @Test
    void holderKnowsOfItsLossBeforeAnybodyElseIsGranted() {
        Client rival = scene.client();
        Client holder = scene.client(link, Client.SHORT_SESSION);
        Witness witness = new Witness();
        List<HeldLock> holds = witness.occupyAll("holder", holder);
        AtomicInteger told = new AtomicInteger();
        holds.forEach(hold -> hold.onLost(told::incrementAndGet));

        link.stall();

        assertThat(witness.watchTakeover(rival).examples()).isEmpty();
        eventually("onLost").until(() -> told.get() == holds.size());
        link.heal();
        eventually("a new lease").until(() -> holder.engine().status().leaseValid());
        assertThat(holds).noneMatch(HeldLock::isHeld);
        holds.forEach(hold -> assertThatThrownBy(hold::close).isInstanceOf(LockLostException.class));
        assertThat(told).hasValue(holds.size());
    }

    @Test
    void waitersQueueAgainOnTheNewSession() {
        List<HeldLock> holds = Kind.occupyAll(scene.client());
        Client waiter = scene.client(link, Client.SHORT_SESSION);
        List<CompletableFuture<HeldLock>> waits = scene.queueRivals(waiter, 0);
        long oldSession = waiter.sessionId();

        link.stall();
        scene.awaitRivals(0);
        link.heal();

        scene.awaitRivals(1);
        assertThat(waiter.sessionId()).isNotEqualTo(oldSession);
        assertThat(waits).noneMatch(CompletableFuture::isDone);
        holds.forEach(HeldLock::close);
        assertThat(waits).allSatisfy(wait -> assertThat(Patience.get(wait)).isNotNull());
    }
}
