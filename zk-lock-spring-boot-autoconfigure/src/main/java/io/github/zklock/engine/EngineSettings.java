package io.github.zklock.engine;

import java.time.Duration;
import org.apache.zookeeper.common.PathUtils;

/**
 * What an engine needs beyond its client.
 *
 * @param root the parent of all keys, below the client's namespace
 * @param sweepAfter how long a key's node may stay idle before it is deleted
 */
public record EngineSettings(String root, Duration sweepAfter) {

    public EngineSettings {
        PathUtils.validatePath(root);
        if (root.equals("/")) {
            throw new IllegalArgumentException("The lock root must be a node of its own, such as /locks.");
        }
    }

    public static EngineSettings of(String root) {
        return new EngineSettings(root, Duration.ofMinutes(1));
    }
}
