package io.github.zklock.testbed;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;

class LocalEnsembleTest {

    @Test
    void anotherServerLeadsOnItsFixedPortOnceTheLeaderIsKilled() throws Exception {
        List<Integer> ports = Stream.generate(Loopback::freePort).limit(3).toList();
        try (ChildJvm console = ChildJvm.of(LocalEnsemble.class)
                .args(ports.stream().map(String::valueOf).toArray(String[]::new))
                .quietLogging()
                .start()) {
            console.awaitLine("Type kill");

            console.send(" Kill ");
            char killed = console.awaitLine("Killed server").charAt(0);
            char leader = console.awaitLine("Server").charAt(0);

            assertThat(leader).isNotEqualTo(killed);
            ZooKeeper client = new ZooKeeper(Loopback.address(ports.get(leader - '1')), 30_000, event -> {});
            try {
                eventually().until(() -> client.getState().isConnected());
                assertThat(client.exists("/zookeeper", false)).isNotNull();
            } finally {
                client.close();
            }
            console.send("quit");
            assertThat(console.awaitExit(Duration.ofMinutes(1))).isZero();
        }
    }
}
