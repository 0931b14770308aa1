package io.github.zklock;

import java.util.List;

/**
 * The live instances that share this application's monitor root. Changes arrive as {@link InstanceJoinedEvent} and
 * {@link InstanceLeftEvent}. Both methods answer from memory and never block.
 */
public interface ClusterMonitor {

    /** This instance. Its name gains a suffix when another session has the node for its address. */
    Instance self();

    /** Every live instance, this one included, sorted by name. While disconnected, the last known list. */
    List<Instance> instances();
}
