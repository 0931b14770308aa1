package io.github.zklock.faults;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.zklock.HeldLock;
import io.github.zklock.LockLostException;
import io.github.zklock.testbed.Patience;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Somebody deletes a lock node by hand. */
@Tag("server")
class DeletedNodeTest extends OnOneServer {

    @ParameterizedTest
    @EnumSource
    void holderIsToldWhileItWorks(Kind kind) throws Exception {
        HeldLock hold = scene.client().take(kind.request());
        CompletableFuture<Void> told = new CompletableFuture<>();
        hold.onLost(() -> told.complete(null));

        List<String> keys = hold.keys();
        inspector.delete(inspector.queue(keys.get(keys.size() - 1)).get(0));

        Patience.get(told);
        assertThat(hold.isHeld()).isFalse();
        assertThatThrownBy(hold::close).isInstanceOf(LockLostException.class);
        inspector.assertNoNodeIsLeft();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "HOLD_AT_LEAST")
    void holdWhoseReleaseWaitsIsToldByIt(Kind kind) throws Exception {
        HeldLock hold = scene.client().take(kind.request());
        inspector.awaitFirm(kind.key());

        inspector.delete(inspector.queue(kind.key()).get(0));

        assertThatThrownBy(hold::close).isInstanceOf(LockLostException.class);
        inspector.assertNoNodeIsLeft();
    }

    @Test
    void holderIsToldOfADeleteThatHappenedWhileItWasDisconnected() throws Exception {
        Client client = scene.client(link, Client.LONG_SESSION);
        List<HeldLock> holds = Kind.occupyAll(client);

        link.cut();
        for (Kind kind : Kind.ALL) {
            for (String node : inspector.queue(kind.key())) {
                inspector.delete(node);
            }
        }
        link.heal();

        eventually("every hold is lost")
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(holds).noneMatch(HeldLock::isHeld));
    }

    @Test
    void waiterQueuesAgainAndIsNeverGrantedWithoutANode() throws Exception {
        List<HeldLock> holds = Kind.occupyAll(scene.client());
        List<CompletableFuture<HeldLock>> waits = scene.queueRivals(scene.client(), 0);

        for (Kind kind : Kind.ALL) {
            inspector.delete(inspector.queue(kind.key()).get(kind.seats()));
        }
        assertThat(waits).noneMatch(CompletableFuture::isDone);
        holds.forEach(HeldLock::close);

        for (Kind kind : Kind.ALL) {
            try (HeldLock hold = Patience.get(kind.pick(waits))) {
                assertThat(hold.keys()).allSatisfy(key -> inspector.awaitQueue(key, 1));
                assertThat(hold.isHeld()).isTrue();
            }
        }
        inspector.assertNoNodeIsLeft();
    }
}
