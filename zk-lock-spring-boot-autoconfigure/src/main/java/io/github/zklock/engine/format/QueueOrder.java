package io.github.zklock.engine.format;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who may go next: a pure function of the names of a key's children. A new kind of lock starts here. */
public final class QueueOrder {

    private QueueOrder() {}

    /** The lock nodes among a key's children, first in line first. */
    public static List<LockNode> of(List<String> children) {
        List<LockNode> queue = new ArrayList<>(children.size());
        for (String child : children) {
            LockNode node = LockNode.parse(child);
            if (node != null) {
                queue.add(node);
            }
        }
        queue.sort(Comparator.comparingLong(LockNode::sequence));
        return queue;
    }

    /** How many nodes at the front of {@code queue} hold the key. */
    public static int holders(List<LockNode> queue) {
        int capacity = Integer.MAX_VALUE;
        for (int i = 0; i < queue.size(); i++) {
            capacity = Math.min(capacity, capacity(queue.get(i).kind()));
            if (i >= capacity
                    || (i > 0 && !share(queue.get(i).kind(), queue.get(0).kind()))) {
                return i;
            }
        }
        return queue.size();
    }

    /**
     * The nearest node that must leave before the waiter at {@code index} can go; {@code null} when it waits for a
     * permit, which any holder may free.
     */
    public static @Nullable LockNode blocker(List<LockNode> queue, int index) {
        for (int i = index - 1; i >= 0; i--) {
            if (!share(queue.get(index).kind(), queue.get(i).kind())) {
                return queue.get(i);
            }
        }
        return null;
    }

    /** Whether holders of two kinds can be in at once, permits allowing. An unknown kind shares with nobody. */
    public static boolean share(@Nullable LockKind a, @Nullable LockKind b) {
        return a != null && b != null && !a.isExclusive() && !b.isExclusive() && a.mode() == b.mode();
    }

    private static int capacity(@Nullable LockKind kind) {
        return kind == null ? 1 : kind.mode() == LockMode.READ ? Integer.MAX_VALUE : kind.permits();
    }
}
