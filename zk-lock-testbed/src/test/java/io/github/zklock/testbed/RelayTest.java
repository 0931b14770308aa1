package io.github.zklock.testbed;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RelayTest {

    private Relay relay;
    private Socket client;
    private Socket server;

    @BeforeEach
    void connect() throws IOException {
        try (ServerSocket listener = new ServerSocket()) {
            listener.bind(Loopback.socketAddress(0));
            relay = Relay.to(listener.getLocalPort());
            client = new Socket();
            client.connect(Loopback.socketAddress(relay.port()));
            server = listener.accept();
        }
    }

    @AfterEach
    void disconnect() throws IOException {
        relay.close();
        client.close();
        server.close();
    }

    @Test
    void stallHoldsBytesAndTheCloseBackUntilHealed() throws IOException {
        relay.stall();
        client.getOutputStream().write(7);
        client.close();
        server.setSoTimeout(200);
        assertThatThrownBy(() -> server.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);

        relay.heal();
        server.setSoTimeout(0);
        assertThat(server.getInputStream().readAllBytes()).containsExactly(7);
    }

    @Test
    void swallowedReplyNeverArrivesThoughItsRequestDid() throws IOException {
        relay.swallowReplies();
        client.getOutputStream().write(7);
        assertThat(server.getInputStream().read()).isEqualTo(7);
        server.getOutputStream().write(8);
        eventually().until(() -> relay.swallowedBytes() == 1);

        relay.heal();
        assertThat(client.getInputStream().readAllBytes()).isEmpty();
    }

    @Test
    void cutClosesBothEnds() throws IOException {
        relay.cut();
        assertThat(client.getInputStream().readAllBytes()).isEmpty();
        assertThat(server.getInputStream().readAllBytes()).isEmpty();
    }

    @Test
    void delayKeepsTheOrderEvenWhenItIsLifted() throws IOException {
        Duration delay = Duration.ofMillis(200);
        relay.delay(delay);
        long start = System.nanoTime();
        client.getOutputStream().write(1);
        assertThat(server.getInputStream().read()).isEqualTo(1);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(delay);

        client.getOutputStream().write(2);
        relay.delay(Duration.ZERO);
        client.getOutputStream().write(3);
        assertThat(server.getInputStream().readNBytes(2)).containsExactly(2, 3);
    }
}
