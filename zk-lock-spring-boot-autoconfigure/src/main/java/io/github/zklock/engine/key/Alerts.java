package io.github.zklock.engine.key;

import io.github.zklock.engine.key.OwnNode.State;
import io.github.zklock.engine.runtime.Pulse;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/** Makes nodes {@link OwnNode#alert} that are still waiting or holding after a few milliseconds. Most never pay for a watch. */
final class Alerts {

    private static final long AFTER = TimeUnit.MILLISECONDS.toNanos(4);

    private record Due(KeyQueue key, OwnNode node, boolean waiting, long time) {}

    private final Pulse pulse;
    private ArrayDeque<Due> due = new ArrayDeque<>();

    Alerts(Pulse pulse) {
        this.pulse = pulse;
    }

    /** {@code node} has just begun to wait or to hold. */
    void add(KeyQueue key, OwnNode node, long now) {
        due.add(new Due(key, node, node.state == State.WAITING, now + AFTER));
        pulse.request();
    }

    /** Called on the pulse. */
    void raise(long now) {
        for (Due first = due.peek(); first != null && now - first.time() >= 0; first = due.peek()) {
            due.remove();
            State state = first.node().state;
            if (first.waiting()
                    ? state == State.WAITING || state == State.QUEUED
                    : first.node().hasPlace()) {
                first.node().alert = true;
                first.key().touch();
            }
        }
        if (!due.isEmpty()) {
            pulse.request();
        }
    }

    void forgetAll() {
        due = new ArrayDeque<>();
    }
}
