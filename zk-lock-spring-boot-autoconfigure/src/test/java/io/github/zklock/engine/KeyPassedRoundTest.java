package io.github.zklock.engine;

import static io.github.zklock.fixture.Cluster.LONG;
import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.LockUnavailableException;
import io.github.zklock.engine.format.FencingTokens;
import io.github.zklock.fixture.Cluster;
import io.github.zklock.template.ZkLockTemplate;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Four instances that ask for a key again the moment that they have released it, and so follow it by feeds. */
class KeyPassedRoundTest {

    private static final String CLOCK = "/locks/%clock";

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final AtomicInteger holders = new AtomicInteger();
    private final AtomicInteger grants = new AtomicInteger();
    private final AtomicLong lastToken = new AtomicLong();
    private final List<LockUnavailableException> refusals = new CopyOnWriteArrayList<>();
    private List<Cluster.Member> members;
    private List<Future<Boolean>> callers;
    private volatile boolean over;

    @BeforeEach
    void passTheKeyRound() {
        members = Stream.generate(cluster::join).limit(4).toList();
        callers = members.stream()
                .map(member -> cluster.inBackground(() -> callAgainAndAgain(member.locks())))
                .toList();
        awaitUseOfTheClock();
    }

    @AfterEach
    void stop() throws Exception {
        over = true;
        awaitCallers();
    }

    @Test
    void clockNodeIsMadeAgain() throws Exception {
        cluster.outsider().delete().forPath(CLOCK);

        awaitUseOfTheClock();
        assertThat(refusals).isEmpty();
    }

    /** A root that is open to anyone can be closed only when it is empty. */
    @Test
    void clockNodeGoesWithTheInstances() throws Exception {
        stop();

        members.forEach(member -> member.engine().close());

        eventually().until(() -> cluster.children("/locks"), List.of("k")::equals);
    }

    @Test
    void goesOnWhenTheClockNodeMayNotBeWritten() throws Exception {
        cluster.outsider().setACL().withACL(ZooDefs.Ids.READ_ACL_UNSAFE).forPath(CLOCK);

        int before = grants.get();
        eventually().until(() -> grants.get() > before + 100 || !refusals.isEmpty());
        assertThat(refusals).isEmpty();
    }

    /** The server sends no event for such a node. */
    @Test
    void nobodyPassesANodeThatItMayNotRead() throws Exception {
        Stat unreadable = new Stat();

        cluster.outsider()
                .create()
                .storingStatIn(unreadable)
                .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
                .withACL(List.of(new ACL(ZooDefs.Perms.WRITE, ZooDefs.Ids.ANYONE_ID_UNSAFE)))
                .forPath("/locks/k/lock-");

        awaitCallers();
        assertThat(refusals).hasSameSizeAs(callers);
        assertThat(lastToken.get()).isLessThan(FencingTokens.of(unreadable.getCzxid(), 0));
    }

    private void awaitCallers() throws Exception {
        for (Future<Boolean> caller : callers) {
            caller.get(LONG.toSeconds(), TimeUnit.SECONDS);
        }
    }

    private void awaitUseOfTheClock() {
        eventually("joins that leave the key's node alone").until(() -> {
            Stat clock = cluster.outsider().checkExists().forPath(CLOCK);
            return clock != null && clock.getVersion() > 50;
        });
    }

    private boolean callAgainAndAgain(ZkLockTemplate locks) {
        try {
            while (!over) {
                locks.run("k", LONG, lock -> {
                    assertThat(holders.incrementAndGet()).isOne();
                    assertThat(lock.fencingToken()).isGreaterThan(lastToken.getAndSet(lock.fencingToken()));
                    grants.incrementAndGet();
                    holders.decrementAndGet();
                });
            }
        } catch (LockUnavailableException refusal) {
            refusals.add(refusal);
        }
        return true;
    }
}
