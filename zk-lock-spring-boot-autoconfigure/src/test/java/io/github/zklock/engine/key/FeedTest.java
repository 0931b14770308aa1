package io.github.zklock.engine.key;

import static org.apache.zookeeper.Watcher.Event.EventType.NodeCreated;
import static org.apache.zookeeper.Watcher.Event.EventType.NodeDataChanged;
import static org.apache.zookeeper.Watcher.Event.EventType.NodeDeleted;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.LockKind;
import io.github.zklock.engine.format.NodeMark;
import io.github.zklock.engine.wire.Reply;
import java.util.List;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.Test;

/** What a feed makes of events that a server leaves out, which the simulation's servers never do. */
class FeedTest {

    private static final String FIRST = "_c_a-lock-0000000001";
    private static final String SECOND = "_c_b-lock-0000000002";
    private static final String OWN = "_c_own-lock-0000000003";

    private final Feed.Servers servers = new Feed.Servers();
    private final Feed feed = new Feed(servers);
    private final OwnNode node = new OwnNode(LockKind.EXCLUSIVE, NodeMark.LAZY);

    @Test
    void grantsOnTheLastDeletionWhetherTheReplyOrTheEventComesFirst() {
        join(FIRST, SECOND);
        feed.heard(OWN, NodeCreated);
        feed.heard(FIRST, NodeDeleted);
        feed.joined(node, 3, true);
        assertThat(feed.takeFirstInLine()).isNull();

        feed.heard(SECOND, NodeDeleted);

        assertThat(feed.takeFirstInLine()).isSameAs(node);
    }

    @Test
    void letsGoWhenTheReplyCountsANodeThatItNeverSaw() {
        join(FIRST);
        feed.heard(OWN, NodeCreated);
        feed.heard(FIRST, NodeDeleted);
        assertThat(feed.takeFirstInLine()).isNull();

        feed.joined(node, 3, true);

        assertThat(feed.carries(node)).isFalse();
        assertThat(feed.takeFirstInLine()).isNull();
    }

    @Test
    void letsGoWhenANodeAheadIsReplaced() {
        join(FIRST);
        feed.joined(node, 2, true);
        feed.heard(OWN, NodeCreated);

        feed.heard(FIRST, NodeDataChanged);
        feed.heard(FIRST, NodeDeleted);

        assertThat(feed.takeFirstInLine()).isNull();
    }

    @Test
    void letsGoBehindAWriterAndBesideAChildThatIsNoLockNode() {
        for (String other : List.of("_c_a-__WRIT__0000000001", "notes")) {
            join(other);
            feed.joined(node, 2, true);

            feed.heard(OWN, NodeCreated);

            assertThat(feed.carries(node)).isFalse();
        }
    }

    @Test
    void watchIsSetAgainAfterAReconnectEvenIfOnlyToBeRemoved() {
        join(FIRST);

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

        assertThat(contest(new Feed(servers))).isNull();
    }

    private void join(String... listed) {
        if (feed.isFinished()) {
            contest(feed);
            feed.answered(new Reply<>(Code.OK, ""));
        }
        feed.listing();
        feed.listed(List.of(listed));
        node.sent("_c_own-lock-", 0, 1, 0);
        feed.follow(node);
        assertThat(feed.carries(node)).isTrue();
    }

    private KeyRequest contest(Feed closed) {
        for (int i = 0; i < 4; i++) {
            closed.joined(node, 2, true);
        }
        return closed.request(true);
    }
}
