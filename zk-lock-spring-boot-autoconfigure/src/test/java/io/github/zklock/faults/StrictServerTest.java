package io.github.zklock.faults;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.EngineSettings;
import io.github.zklock.fixture.Cluster;
import io.github.zklock.template.LockObserver;
import io.github.zklock.testbed.Patience;
import io.github.zklock.testbed.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Servers throttle requests, and cap their size. */
class StrictServerTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void waitersGetTheirKeysThoughTheirWatchesWereNotSetAgain() {
        Relay relay = cluster.keep(Relay.to(cluster.port()));
        Client waiter = cluster.keep(Client.connect(relay.address(), Client.LONG_SESSION));
        List<HeldLock> holds =
                Kind.occupyAll(cluster.keep(Client.connect(cluster.connectString(), Client.LONG_SESSION)));
        List<CompletableFuture<HeldLock>> waits =
                Kind.ALL.stream().map(kind -> waiter.ask(kind.rival())).toList();
        eventually("the waiters' watches")
                .until(
                        () -> cluster.server()
                                .getZKDatabase()
                                .getDataTree()
                                .getWatches()
                                .getPaths(waiter.sessionId()),
                        paths -> paths != null && paths.size() >= 2 * waits.size() - 1);
        AtomicBoolean throttled = new AtomicBoolean();
        cluster.onRequest(request -> {
            if (request.type == OpCode.setWatches || request.type == OpCode.setWatches2) {
                request.setIsThrottled(true);
                throttled.set(true);
            }
        });

        relay.dropConnections();
        eventually(throttled::get);
        waiter.awaitConnected(true);
        holds.forEach(HeldLock::close);

        waits.forEach(wait -> Patience.get(wait).close());
    }

    @Test
    void noMultiReadHasMoreThanAThousandOperations() throws Exception {
        LongAccumulator longest = new LongAccumulator(Math::max, 0);
        cluster.onRequest(request -> longest.accumulate(readsIn(request)));
        DistributedLockTemplate locks = cluster.join(
                        cluster.builder(), new EngineSettings("/l", Duration.ofMillis(900)), LockObserver.NONE)
                .locks();
        List<String> keys =
                IntStream.range(0, 2400).mapToObj(Integer::toHexString).toList();
        List<HeldLock> holds = Stream.of(0, 800, 1600)
                .map(from -> locks.acquireAsync(LockRequest.of(keys.subList(from, from + 800)))
                        .join())
                .toList();
        // Keys that others have used fail the sweeper's deletes, and it then reads them all.
        for (int i = 0; i < keys.size(); i += 100) {
            cluster.outsider().setData().forPath("/l/" + keys.get(i), new byte[0]);
        }

        Patience.get(
                CompletableFuture.allOf(holds.stream().map(HeldLock::closeAsync).toArray(CompletableFuture[]::new)));

        // Reconnecting takes over a second, so they all fall due together.
        cluster.stopServer();
        cluster.restartServer();

        eventually(() -> cluster.children("/l").size() == 24);
        assertThat(longest.get()).isBetween(2L, 1000L);
    }

    private static int readsIn(Request request) {
        try {
            return request.type == OpCode.multiRead
                    ? request.readRequestRecord(MultiOperationRecord::new).size()
                    : 0;
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
