package io.github.zklock.autoconfigure;

import org.springframework.boot.testcontainers.service.connection.ContainerConnectionDetailsFactory;
import org.springframework.boot.testcontainers.service.connection.ContainerConnectionSource;
import org.testcontainers.containers.Container;

/** Connects to a Testcontainers ZooKeeper that has {@code @ServiceConnection}. */
final class ZkContainerConnectionDetailsFactory
        extends ContainerConnectionDetailsFactory<Container<?>, ZkConnectionDetails> {

    ZkContainerConnectionDetailsFactory() {
        super(ZooKeeperImages.NAMES);
    }

    @Override
    protected ZkConnectionDetails getContainerConnectionDetails(ContainerConnectionSource<Container<?>> source) {
        return new Details(source);
    }

    private static final class Details extends ContainerConnectionDetails<Container<?>> implements ZkConnectionDetails {

        Details(ContainerConnectionSource<Container<?>> source) {
            super(source);
        }

        @Override
        public String getConnectString() {
            Container<?> container = getContainer();
            return container.getHost() + ":"
                    + container.getMappedPort(ZooKeeperImages.clientPort(container.getEnvMap()));
        }
    }
}
