package io.github.zklock.engine.key;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Feed} has seen from the creation of one exclusive node of ours to that of the next.
 *
 * <p>Once the first has held the key, nothing older is left, so all that can stand in the way of the next was created in
 * between. A server leaves out the events of nodes that we may not read. But each creation of any child uses up one of
 * the key's numbers, so the two nodes' numbers tell whether one was missed. A missed deletion delays, and never grants.
 */
final class Lap {

    private final OwnNode start;
    private final long number;
    private final List<String> children = new ArrayList<>();
    private long creations;

    /** An empty key may have been deleted and made again, with its numbers starting afresh. */
    private boolean wasEmpty;

    /** A join that leaves the key's own node alone is for callers who can wait. */
    private boolean keyTouched;

    /** {@code name} is from the event, which may have come before the reply that tells {@code start} of it. */
    Lap(OwnNode start, String name) {
        this.start = start;
        this.number = start.sequenceIn(name);
        created(name);
    }

    void created(String child) {
        creations++;
        children.add(child);
    }

    void deleted(String child) {
        children.remove(child);
        wasEmpty |= children.isEmpty();
    }

    void keyTouched() {
        keyTouched = true;
    }

    boolean showsNoHurryBehind(OwnNode node) {
        return node.equals(start) && !keyTouched;
    }

    boolean beganAtTheFront() {
        return start.wasGranted() && !wasEmpty;
    }

    boolean hasOthers() {
        return children.size() > (children.contains(start.name) ? 1 : 0);
    }

    /** Ends this lap. {@code null} if it cannot vouch that these are all. */
    @Nullable
    List<String> nodesAheadOf(Lap next) {
        return beganAtTheFront() && next.number - number == creations ? children : null;
    }
}
