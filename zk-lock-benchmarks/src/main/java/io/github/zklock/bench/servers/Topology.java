package io.github.zklock.bench.servers;

import java.time.Duration;

/** The servers that a section runs on, and the way to them. */
public enum Topology {
    ONE_SERVER(1, 0),
    ONE_DISTANT_SERVER(1, 2),
    THREE_SERVERS(3, 0);

    final int servers;
    private final int addedRoundTripMillis;

    Topology(int servers, int addedRoundTripMillis) {
        this.servers = servers;
        this.addedRoundTripMillis = addedRoundTripMillis;
    }

    Duration oneWayDelay() {
        return Duration.ofMillis(addedRoundTripMillis).dividedBy(2);
    }
}
