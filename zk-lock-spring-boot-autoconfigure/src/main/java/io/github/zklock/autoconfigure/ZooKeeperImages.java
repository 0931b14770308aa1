package io.github.zklock.autoconfigure;

import java.util.List;
import java.util.Map;

/** The container images that service connections know to be ZooKeeper. */
final class ZooKeeperImages {

    static final List<String> NAMES =
            List.of("zookeeper", "bitnami/zookeeper", "bitnamilegacy/zookeeper", "confluentinc/cp-zookeeper");

    private ZooKeeperImages() {}

    /** Confluent's and Bitnami's images move the client port by these variables. */
    static int clientPort(Map<String, String> environment) {
        return Integer.parseInt(
                environment.getOrDefault("ZOOKEEPER_CLIENT_PORT", environment.getOrDefault("ZOO_PORT_NUMBER", "2181")));
    }
}
