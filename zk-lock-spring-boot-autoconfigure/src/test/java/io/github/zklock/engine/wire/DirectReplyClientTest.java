package io.github.zklock.engine.wire;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.testbed.Patience;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.zookeeper.Op;
import org.junit.jupiter.api.Test;

class DirectReplyClientTest extends ZooKeeperWireTest {

    @Override
    ZooKeeperWire.ClientFactory clients() {
        return DirectReplyClient::new;
    }

    @Test
    void repliesSkipTheEventThread() {
        eventually().untilAsserted(() -> assertThat(threadOfAReply().join()).contains("SendThread"));
    }

    @Test
    void transactionGrowsUntilItLeaves() throws Exception {
        CompletableFuture<Integer> results = new CompletableFuture<>();

        Wire.Outgoing outgoing = whileNothingLeaves(() -> {
            Wire.Outgoing open = wire.write(
                    List.of(create("/a")),
                    true,
                    reply -> results.complete(reply.get().size()));
            assertThat(open.add(List.of(create("/b"), create("/c")))).isTrue();
            assertThat(open.add(List.of(create("/d"), create("no-slash")))).isFalse();
            return open;
        });

        assertThat(Patience.get(results)).isEqualTo(3);
        assertThat(outgoing.add(List.of(create("/e")))).isFalse();
        assertThat(outside.getChildren().forPath("/app")).containsExactlyInAnyOrder("a", "b", "c");
        assertThat(outside.checkExists().forPath("/app/c").getCzxid())
                .isEqualTo(outside.checkExists().forPath("/app/a").getCzxid());
    }

    @Test
    void additionPassesNoLaterRequest() {
        boolean added = whileNothingLeaves(() -> {
            Wire.Outgoing open = wire.write(List.of(create("/a")), true, reply -> {});
            wire.list("/a", false, reply -> {});
            return open.add(List.of(create("/a/b")));
        });

        assertThat(added).isFalse();
    }

    /** Runs {@code action} on the thread that sends. */
    private <T> T whileNothingLeaves(Supplier<T> action) {
        CompletableFuture<Boolean> onThatThread = new CompletableFuture<>();
        CompletableFuture<T> result = onThatThread.thenApply(now -> action.get());
        eventually().until(() -> {
            CompletableFuture<Boolean> answered = new CompletableFuture<>();
            wire.write(List.of(Op.check("/", -1)), reply -> {
                answered.complete(
                        Thread.currentThread().getName().contains("SendThread") && onThatThread.complete(true));
            });
            return Patience.get(answered);
        });
        return Patience.get(result);
    }
}
