package io.github.zklock.autoconfigure;

import org.springframework.boot.docker.compose.core.RunningService;
import org.springframework.boot.docker.compose.service.connection.DockerComposeConnectionDetailsFactory;
import org.springframework.boot.docker.compose.service.connection.DockerComposeConnectionSource;

/** Finds the ZooKeeper services in the application's Compose file. */
final class ZkDockerComposeConnectionDetailsFactory extends DockerComposeConnectionDetailsFactory<ZkConnectionDetails> {

    private static final String[] IMAGES = {
        "zookeeper", "bitnami/zookeeper", "bitnamilegacy/zookeeper", "confluentinc/cp-zookeeper"
    };

    ZkDockerComposeConnectionDetailsFactory() {
        super(IMAGES);
    }

    @Override
    protected ZkConnectionDetails getDockerComposeConnectionDetails(DockerComposeConnectionSource source) {
        return new Details(source.getRunningService());
    }

    private static final class Details extends DockerComposeConnectionDetails implements ZkConnectionDetails {

        private final String connectString;

        Details(RunningService service) {
            super(service);
            // Confluent's and Bitnami's images move the client port by these variables.
            String port = service.env()
                    .getOrDefault("ZOOKEEPER_CLIENT_PORT", service.env().getOrDefault("ZOO_PORT_NUMBER", "2181"));
            this.connectString = service.host() + ":" + service.ports().get(Integer.parseInt(port));
        }

        @Override
        public String getConnectString() {
            return connectString;
        }
    }
}
