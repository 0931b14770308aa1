package io.github.zklock.engine.key;

import static org.apache.zookeeper.Watcher.Event.EventType.NodeCreated;
import static org.apache.zookeeper.Watcher.Event.EventType.NodeDataChanged;
import static org.apache.zookeeper.Watcher.Event.EventType.NodeDeleted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.github.zklock.LockKind;
import io.github.zklock.engine.format.NodeMark;
import io.github.zklock.engine.key.OwnNode.State;
import io.github.zklock.engine.session.Lease;
import io.github.zklock.engine.wire.Reply;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a feed makes of events that a server leaves out, which the simulation's servers never do. */
class FeedTest {

    private static final String EARLIER = "_c_earlier-lock-0000000010";
    private static final String FIRST = "_c_a-lock-0000000011";
    private static final String SECOND = "_c_b-lock-0000000012";
    private static final String OWN = "_c_own-lock-0000000013";

    private final Feed.Servers servers = new Feed.Servers();
    private final Feed feed = new Feed(servers, false);
    private final OwnNode earlier = sent("_c_earlier-lock-");
    private final OwnNode node = sent("_c_own-lock-");

    @Test
    void grantsOnTheLastDeletion() {
        joinBehind(FIRST, SECOND);
        node.state = State.QUEUED;
        feed.heard(OWN, NodeCreated);
        feed.heard(FIRST, NodeDeleted);
        assertThat(feed.takeFirstInLine()).isNull();

        feed.heard(SECOND, NodeDeleted);

        assertThat(feed.takeFirstInLine()).isSameAs(node);
    }

    @Test
    void grantsNothingBeforeTheJoinsReply() {
        joinBehind(FIRST, SECOND);
        feed.heard(OWN, NodeCreated);
        feed.heard(FIRST, NodeDeleted);
        feed.heard(SECOND, NodeDeleted);
        assertThat(feed.takeFirstInLine()).isNull();

        node.state = State.QUEUED;

        assertThat(feed.takeFirstInLine()).isSameAs(node);
    }

    @Test
    void letsGoWhenANumberWasGivenToANodeThatItNeverSaw() {
        joinBehind(FIRST);

        feed.heard(OWN, NodeCreated);

        assertThat(feed.carries(node)).isFalse();
    }

    @Test
    void letsGoWhenTheKeyWasEmptyAndMayHaveBeenNumberedAfresh() {
        joinBehind(FIRST);
        feed.heard(FIRST, NodeDeleted);
        feed.heard(SECOND, NodeCreated);

        feed.heard(OWN, NodeCreated);

        assertThat(feed.carries(node)).isFalse();
    }

    @Test
    void followsNoJoinAfterANodeThatLeftBeforeItsTurn() {
        beginLap();
        feed.heard(FIRST, NodeCreated);

        feed.follow(node);

        assertThat(feed.carries(node)).isFalse();
    }

    @Test
    void letsGoWhenANodeAheadIsReplaced() {
        joinBehind(FIRST, SECOND);
        feed.heard(OWN, NodeCreated);
        assertThat(feed.carries(node)).isTrue();

        feed.heard(FIRST, NodeDataChanged);

        assertThat(feed.carries(node)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"_c_b-__WRIT__0000000012", "notes"})
    void letsGoBehindAWriterAndBesideAChildThatIsNoLockNode(String other) {
        joinBehind(FIRST, other);

        feed.heard(OWN, NodeCreated);

        assertThat(feed.carries(node)).isFalse();
    }

    @Test
    void opensAtTheFirstWaitWhereItHasPaidBefore() {
        Feed again = new Feed(servers, true);

        again.joined(node, 2, true);
        feed.joined(node, 2, true);

        assertThat(again.request(true)).isEqualTo(new KeyRequest.Follow(true));
        assertThat(feed.request(true)).isNull();
    }

    @Test
    void closesWhenACrowdArrivesBetweenTwoOfOurJoins() {
        contest(feed);
        feed.answered(new Reply<>(Code.OK, ""));

        IntStream.range(0, 65).forEach(i -> feed.heard("_c_other-lock-%010d".formatted(i), NodeCreated));

        assertThat(feed.request(true)).isEqualTo(new KeyRequest.Follow(false));
    }

    @ParameterizedTest
    @EnumSource(names = {"HOLDING", "KEPT"})
    void holderIsExcusedUntilTheKeyIsTouched(State byThen) {
        excuseTheHolder();
        earlier.state = byThen;

        feed.keyTouched();

        assertExcuseIsOver();
        assertThat(feed.excuse(earlier)).isFalse();
    }

    @Test
    void holderIsNoLongerExcusedWhenACrowdClosesTheFeed() {
        excuseTheHolder();

        IntStream.range(0, 65).forEach(i -> feed.heard("_c_other-lock-%010d".formatted(i), NodeCreated));

        assertExcuseIsOver();
    }

    @Test
    void holderIsNoLongerExcusedWhenEventsWereMissed() {
        excuseTheHolder();

        feed.reconnected();

        assertExcuseIsOver();
    }

    @Test
    void watchIsSetAgainAfterAReconnectEvenIfOnlyToBeRemoved() {
        joinBehind(FIRST);

        feed.reconnected();

        assertThat(feed.request(false)).isEqualTo(new KeyRequest.Follow(true));
        feed.answered(new Reply<>(Code.OK, ""));
        assertThat(feed.request(false)).isEqualTo(new KeyRequest.Follow(false));
        feed.answered(new Reply<>(Code.OK, ""));
        assertThat(feed.isFinished()).isTrue();
    }

    @Test
    void serversThatRefuseOneFeedAreAskedForNoOther() {
        assertThat(contest(feed)).isEqualTo(new KeyRequest.Follow(true));

        feed.answered(new Reply<>(Code.MARSHALLINGERROR, null));

        assertThat(contest(new Feed(servers, false))).isNull();
    }

    private void beginLap() {
        contest(feed);
        feed.answered(new Reply<>(Code.OK, ""));
        feed.follow(earlier);
        feed.heard(EARLIER, NodeCreated);
    }

    private void excuseTheHolder() {
        beginLap();
        earlier.state = State.HOLDING;
        assertThat(feed.excuse(earlier)).isTrue();
        feed.heard(FIRST, NodeCreated);
        assertThat(feed.needsAttention()).isFalse();
        assertThat(feed.takeUnexcused()).isNull();
    }

    private void assertExcuseIsOver() {
        assertThat(feed.needsAttention()).isTrue();
        assertThat(feed.takeUnexcused()).isSameAs(earlier);
        assertThat(feed.takeUnexcused()).isNull();
    }

    private void joinBehind(String... others) {
        beginLap();
        List.of(others).forEach(other -> feed.heard(other, NodeCreated));
        earlier.grant(mock(Claimant.class), mock(Lease.Term.class), 0);
        feed.follow(node);
        feed.heard(EARLIER, NodeDeleted);
        assertThat(feed.carries(node)).isTrue();
    }

    private static OwnNode sent(String stem) {
        OwnNode sent = new OwnNode(LockKind.EXCLUSIVE, NodeMark.LAZY);
        sent.sent(stem, 0, 1, 0);
        return sent;
    }

    private KeyRequest contest(Feed closed) {
        for (int i = 0; i < 4; i++) {
            closed.joined(node, 2, true);
        }
        return closed.request(true);
    }
}
