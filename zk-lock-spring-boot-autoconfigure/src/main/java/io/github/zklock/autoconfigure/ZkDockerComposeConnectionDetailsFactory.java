package io.github.zklock.autoconfigure;

import org.springframework.boot.docker.compose.core.RunningService;
import org.springframework.boot.docker.compose.service.connection.DockerComposeConnectionDetailsFactory;
import org.springframework.boot.docker.compose.service.connection.DockerComposeConnectionSource;

/** Finds the ZooKeeper services in the application's Compose file. */
final class ZkDockerComposeConnectionDetailsFactory extends DockerComposeConnectionDetailsFactory<ZkConnectionDetails> {

    ZkDockerComposeConnectionDetailsFactory() {
        super(ZooKeeperImages.NAMES.toArray(String[]::new));
    }

    @Override
    protected ZkConnectionDetails getDockerComposeConnectionDetails(DockerComposeConnectionSource source) {
        return new Details(source.getRunningService());
    }

    private static final class Details extends DockerComposeConnectionDetails implements ZkConnectionDetails {

        private final String connectString;

        Details(RunningService service) {
            super(service);
            this.connectString = service.host() + ":" + service.ports().get(ZooKeeperImages.clientPort(service.env()));
        }

        @Override
        public String getConnectString() {
            return connectString;
        }
    }
}
