package io.github.zklock.engine.wire;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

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
}
