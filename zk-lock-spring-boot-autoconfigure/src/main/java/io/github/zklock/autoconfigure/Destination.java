package io.github.zklock.autoconfigure;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.jspecify.annotations.Nullable;

/**
 * Where we connect. It is chosen at run time and not by conditions, so that an AOT build does not freeze the choice.
 *
 * @param namespace empty for none
 * @param embedded the server behind {@code address}, when we run it
 */
record Destination(
        ConnectString address, String namespace, @Nullable EmbeddedServer embedded) implements AutoCloseable {

    /**
     * Prefers service connections to {@code zk.connect-string}, and that to the address of the application's client.
     *
     * @param theirs the application's own client
     */
    static Destination choose(
            ZkProperties properties,
            List<ZkConnectionDetails> services,
            @Nullable CuratorFramework theirs,
            @Nullable ClassLoader classLoader) {
        ConnectString address = configuredAddress(properties, services);
        String namespace = properties.namespace();
        EmbeddedServer embedded = null;
        if (properties.embedded().enabled()) {
            requireNoOtherServer(address, properties.embedded().port());
            embedded = EmbeddedServer.start(properties.embedded().port(), classLoader);
            address = new ConnectString(List.of(embedded.address()), address != null ? address.chroot() : "");
        } else if (theirs != null) {
            // A namespace on another ensemble has nothing to do with us.
            String theirAddress = theirs.getZookeeperClient().getCurrentConnectionString();
            if (address == null) {
                address = ConnectString.parse("The address of the application's CuratorFramework", theirAddress);
                namespace = namespace != null ? namespace : theirs.getNamespace();
            } else if (namespace == null && address.toString().equals(theirAddress.replace(" ", ""))) {
                namespace = theirs.getNamespace();
            }
        }
        if (address == null) {
            throw new ZkStartupException(
                    "zk.connect-string is not set, so zk-lock does not know where ZooKeeper is.",
                    "Set zk.connect-string, as in zk1:2181,zk2:2181,zk3:2181. For first steps without a server, set"
                            + " zk.embedded.enabled=true.");
        }
        return new Destination(address, namespace != null ? namespace : "", embedded);
    }

    /** The path that ZooKeeper's own shell would show for one of ours. */
    String fullPath(String path) {
        return address.chroot() + (namespace.isEmpty() ? "" : "/" + namespace) + path;
    }

    @Override
    public void close() throws IOException {
        if (embedded != null) {
            embedded.close();
        }
    }

    private static @Nullable ConnectString configuredAddress(
            ZkProperties properties, List<ZkConnectionDetails> services) {
        if (!services.isEmpty()) {
            // A Compose file has one service for each server of the ensemble.
            return ConnectString.parse(
                    "The address of the ZooKeeper service connection",
                    services.stream().map(ZkConnectionDetails::getConnectString).collect(Collectors.joining(",")));
        }
        return properties.connectString().isEmpty()
                ? null
                : ConnectString.parse(ConnectString.PROPERTY, String.join(",", properties.connectString()));
    }

    /** A switch left on from development would give each instance a server of its own, and so no lock at all. */
    private static void requireNoOtherServer(@Nullable ConnectString address, int port) {
        if (address != null && !address.servers().stream().allMatch(server -> EmbeddedServer.isAt(server, port))) {
            throw new ZkStartupException(
                    "zk.embedded.enabled is true, but zk.connect-string or a service connection names another"
                            + " ZooKeeper: " + address + ".",
                    "Set zk.embedded.enabled=false to use that one, or set zk.connect-string to an empty value to use"
                            + " the embedded one. In a test, @EmbeddedZooKeeper does the latter.");
        }
    }
}
