package io.github.zklock.engine.key;

import io.github.zklock.Instance;
import io.github.zklock.engine.format.InstanceData;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.format.NodeOrigin;
import io.github.zklock.engine.format.QueueOrder;
import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Content;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who stood in our contender's way at the last listing.
 *
 * @param queue all of the key's lock nodes, first in line first
 * @param blocker the nearest node that must leave; {@code null} when any holder may free a permit
 * @param stranger the first node ahead whose kind we do not know, which may be no lock node at all
 */
record Rivals(
        List<LockNode> queue,
        @Nullable LockNode blocker,
        @Nullable LockNode stranger) {

    static final Rivals NONE = new Rivals(List.of(), null, null);

    /** For the node at {@code index}. */
    static Rivals of(List<LockNode> queue, int index) {
        LockNode stranger = null;
        for (int i = index - 1; i >= 0; i--) {
            stranger = queue.get(i).kind() == null ? queue.get(i) : stranger;
        }
        return new Rivals(queue, QueueOrder.blocker(queue, index), stranger);
    }

    List<String> namesToWatch() {
        return Stream.of(blocker, stranger)
                .filter(Objects::nonNull)
                .map(node -> Objects.requireNonNull(node).name())
                .toList();
    }

    /** Whether we know enough to call the key busy. */
    boolean areKnown(@Nullable KeyWatches watches) {
        return stranger == null || (watches != null && watches.contentOf(stranger.name()) != null);
    }

    /** A node in the way that no session owns and zk-lock did not write, so that waiting is no use. */
    @Nullable
    Unavailable obstacle(String keyPath, KeyWatches watches) {
        for (String name : namesToWatch()) {
            Content node = watches.contentOf(name);
            if (node != null && node.stat().getEphemeralOwner() == 0 && !InstanceData.isOurs(node.data())) {
                return Unavailable.because("another program's persistent node " + Text.quote(keyPath + "/" + name)
                        + " stands in its queue, because its name ends in ten digits, and will not go by itself."
                        + " Delete or move that node, or give zk.lock.root a path that no other program uses");
            }
        }
        return null;
    }

    /** Who holds the key, for the message of a timeout. */
    String describe(@Nullable KeyWatches watches) {
        if (queue.isEmpty()) {
            return "held by another caller";
        }
        String waiting = ", with " + (queue.size() - QueueOrder.holders(queue)) + " waiting";
        String node = queue.get(0).name();
        Content first = watches == null ? null : watches.contentOf(node);
        Instance holder = InstanceData.decode(node, first == null ? null : first.data());
        if (first == null || holder.address() == null) {
            return "held by the node " + Text.quote(node) + waiting;
        }
        String application = holder.application() == null ? "the instance" : Text.quote(holder.application());
        return "held by " + application + " at " + Text.quote(holder.address()) + ", queued since "
                + Instant.ofEpochMilli(NodeOrigin.of(first.data(), first.stat()).time()) + waiting;
    }
}
