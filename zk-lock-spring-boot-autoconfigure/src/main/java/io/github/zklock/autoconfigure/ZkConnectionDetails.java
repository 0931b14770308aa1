package io.github.zklock.autoconfigure;

import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;

/** Where ZooKeeper is. A bean of this type, as a service connection makes one, replaces {@code zk.connect-string}. */
@FunctionalInterface
public interface ZkConnectionDetails extends ConnectionDetails {

    /** {@return the servers as {@code host:port}, separated by commas, with an optional chroot at the end} */
    String getConnectString();
}
