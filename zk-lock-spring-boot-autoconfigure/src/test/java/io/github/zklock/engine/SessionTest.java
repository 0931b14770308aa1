package io.github.zklock.engine;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.fixture.Cluster;
import io.github.zklock.testbed.Relay;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Replies come by two threads of ZooKeeper's client, and must still come once each and in order. */
class SessionTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final StateLock lock = new StateLock();
    private final List<String> replies = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> eventThreadMayGoOn = new CompletableFuture<>();
    private final CompletableFuture<Session> opened = new CompletableFuture<>();
    private CuratorFramework outside;
    private Relay relay;
    private CuratorFramework client;
    private Session session;

    @BeforeEach
    void connectBelowAChroot() throws Exception {
        outside = cluster.curator();
        outside.create().forPath("/app");
        relay = Relay.to(cluster.port());
        client = new Connector(cluster.builder().connectString(relay.address() + "/app"), lock, opened::complete)
                .client();
        client.start();
        session = opened.join();
        eventually().until(session::isConnected);
    }

    @AfterEach
    void disconnect() {
        eventThreadMayGoOn.complete(null);
        client.close();
        relay.close();
    }

    @Test
    void writesAndListingsStayBelowTheChroot() throws Exception {
        lock.run(() -> {
            write("create", create("/k"), create("/k/a"), create("/k/b"));
            write("delete", Op.delete("/k/a", -1));
            session.list("/k", null, reply -> replies.add("list " + reply.get().children()));
        });
        awaitReplies("create OK", "delete OK", "list [b]");
        assertThat(outside.getChildren().forPath("/app/k")).containsExactly("b");
    }

    @Test
    void repliesSkipTheEventThread() {
        eventually().untilAsserted(() -> assertThat(threadOfAReply().join()).contains("SendThread"));
    }

    @Test
    void repliesStopWhileTheEventThreadIsStuck() throws Exception {
        blockEventThread();
        eventually().until(() -> {
            CompletableFuture<String> reply = threadOfAReply();
            awaitTheSocket();
            return !reply.isDone();
        });
        CompletableFuture<String> later = threadOfAReply();
        awaitTheSocket();
        assertThat(later).isNotDone();
        eventThreadMayGoOn.complete(null);
        assertThat(later.join()).contains("EventThread");
    }

    @Test
    void aTransactionThatTheClientRefusesIsAnswered() {
        lock.run(() -> write("invalid", create("no-slash")));
        awaitReplies("invalid BADARGUMENTS");
    }

    @Test
    void noReplyPassesOneThatWaitsForTheEventThread() throws Exception {
        blockEventThread();
        lock.run(() -> {
            write("first", Op.delete("/missing", -1));
            session.read("/", null, reply -> replies.add("second " + reply.code()));
            write("third", create("/a"));
        });
        awaitTheSocket();
        assertThat(replies).isEmpty();
        eventThreadMayGoOn.complete(null);
        awaitReplies("first NONODE", "second OK", "third OK");
    }

    @Test
    void aRefusedTransactionNamesItsCulprit() {
        lock.run(() -> session.write(
                List.of(create("/a"), create("/a"), create("/b")),
                reply -> replies.add(reply.code() + " at " + Session.culprit(reply))));
        awaitReplies("NODEEXISTS at 1");
    }

    @Test
    void eachLostReplyIsReportedOnce() {
        relay.swallowReplies();
        lock.run(() -> {
            write("create", create("/a"), create("/b"));
            write("delete", Op.delete("/a", -1));
            session.list("/b", null, reply -> replies.add("list " + reply.code()));
        });
        eventually().until(() -> outside.getChildren().forPath("/app").equals(List.of("b")));
        relay.cut();
        eventually().until(() -> !session.isConnected());
        relay.heal();
        eventually().until(session::isConnected);
        lock.run(() -> write("next", create("/c")));
        awaitReplies("create CONNECTIONLOSS", "delete CONNECTIONLOSS", "list CONNECTIONLOSS", "next OK");
    }

    private void blockEventThread() throws Exception {
        CompletableFuture<Void> blocked = new CompletableFuture<>();
        client.getZookeeperClient()
                .getZooKeeper()
                .exists(
                        "/",
                        false,
                        (code, path, context, stat) -> {
                            blocked.complete(null);
                            eventThreadMayGoOn.join();
                        },
                        null);
        blocked.join();
    }

    /** Replies are read in order, so all earlier ones are in when a blocking call returns. */
    private void awaitTheSocket() throws Exception {
        client.getZookeeperClient().getZooKeeper().exists("/", false);
    }

    private CompletableFuture<String> threadOfAReply() {
        CompletableFuture<String> thread = new CompletableFuture<>();
        lock.run(() -> session.write(
                List.of(Op.setData("/", new byte[0], -1)),
                reply -> thread.complete(Thread.currentThread().getName())));
        return thread;
    }

    private void write(String name, Op... ops) {
        session.write(List.of(ops), reply -> replies.add(name + " " + reply.code()));
    }

    private void awaitReplies(String... expected) {
        eventually().untilAsserted(() -> assertThat(replies).containsExactly(expected));
    }

    private static Op create(String path) {
        return Op.create(path, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }
}
