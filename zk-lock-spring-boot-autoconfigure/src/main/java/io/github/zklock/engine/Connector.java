package io.github.zklock.engine;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.curator.framework.AuthInfo;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.utils.ZKPaths;
import org.apache.curator.utils.ZookeeperFactory;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;

/** Builds the Curator client, and makes each ZooKeeper handle for it, so that we see a session's whole life. */
final class Connector {

    private final CuratorFrameworkFactory.Builder builder;
    private final String connectString;
    private final ZookeeperFactory plainFactory;
    private final StateLock lock;
    private final Consumer<Session> sessionOpened;
    private final CuratorFramework client;

    Connector(CuratorFrameworkFactory.Builder builder, StateLock lock, Consumer<Session> sessionOpened) {
        this.builder = builder;
        this.connectString = builder.getEnsembleProvider().getConnectionString();
        this.plainFactory = builder.getZookeeperFactory();
        this.lock = lock;
        this.sessionOpened = sessionOpened;
        if (!plainFactory.equals(CuratorFrameworkFactory.builder().getZookeeperFactory())) {
            throw new IllegalArgumentException("zk-lock makes the ZooKeeper handles itself, because a lock is only"
                    + " safe on a session whose whole life it knows. Remove the call to zookeeperFactory(...), and"
                    + " pass client settings through zkClientConfig(...).");
        }
        // Given a configuration, Curator would call a default method of the factory, which makes its own handle.
        ZKClientConfig config = builder.getZkClientConfig();
        this.client =
                builder.zkClientConfig(null).zookeeperFactory(this::openHandle).build();
        builder.zkClientConfig(config).zookeeperFactory(plainFactory);
    }

    CuratorFramework client() {
        return client;
    }

    String connectString() {
        return connectString;
    }

    long connectionTimeoutNanos() {
        return TimeUnit.MILLISECONDS.toNanos(builder.getConnectionTimeoutMs());
    }

    long requestedSessionTimeoutNanos() {
        return TimeUnit.MILLISECONDS.toNanos(builder.getSessionTimeoutMs());
    }

    /** The path that a raw handle needs for one that Curator would put below its namespace. */
    String withNamespace(String path) {
        return client.getNamespace().isEmpty() ? path : ZKPaths.makePath(client.getNamespace(), path);
    }

    String chroot() {
        return Handle.chrootOf(connectString);
    }

    List<ACL> aclFor(String path) {
        ACLProvider provider = builder.getAclProvider();
        List<ACL> acl = provider.getAclForPath(path);
        return acl != null ? acl : provider.getDefaultAcl();
    }

    synchronized CuratorFramework newSideClient() {
        return builder.connectString(connectString).build();
    }

    /** Blocks while it creates the chroot, which only a handle without that chroot can do. */
    void createChroot() throws Exception {
        try (CuratorFramework outside = newClientWithoutChroot()) {
            outside.start();
            outside.usingNamespace(null).create().creatingParentsIfNeeded().forPath(chroot(), new byte[0]);
        } catch (KeeperException.NodeExistsException byAnotherInstance) {
            // That serves as well.
        }
    }

    private synchronized CuratorFramework newClientWithoutChroot() {
        return builder.connectString(connectString.split("/", 2)[0]).build();
    }

    private ZooKeeper openHandle(String servers, int sessionTimeout, Watcher curator, boolean canBeReadOnly) {
        Session session = new Session(lock, TimeUnit.MILLISECONDS.toNanos(sessionTimeout));
        Watcher both = event -> {
            lock.run(() -> session.stateChanged(event));
            curator.process(event);
        };
        ZKClientConfig config = Objects.requireNonNullElseGet(builder.getZkClientConfig(), ZKClientConfig::new);
        // Waiters rely on their watches across a reconnect, whatever a system property says.
        config.setProperty(ZKClientConfig.DISABLE_AUTO_WATCH_RESET, "false");
        HostProvider hosts = new TimedHosts(servers, session);
        // Closing frees our keys for others, so the holders must know first.
        Runnable endSession = () -> lock.run(() -> session.end("the ZooKeeper client was closed"));
        // Under the lock, so that the handle's first event finds the session complete and logged in.
        return lock.call(() -> {
            Handle handle;
            try {
                handle = new Handle(servers, sessionTimeout, both, canBeReadOnly, hosts, config, endSession);
            } catch (IOException e) {
                throw new IllegalStateException("Cannot make a ZooKeeper client for " + servers, e);
            }
            for (AuthInfo login : Objects.requireNonNullElse(builder.getAuthInfos(), List.<AuthInfo>of())) {
                handle.addAuthInfo(login.getScheme(), login.getAuth());
            }
            session.attach(handle);
            sessionOpened.accept(session);
            return handle;
        });
    }

    /** ZooKeeper's own choice of servers, which also tells the session when each successful attempt began. */
    private static final class TimedHosts implements HostProvider {

        private final HostProvider hosts;
        private final Session session;
        private volatile long attemptedAt = System.nanoTime();

        TimedHosts(String servers, Session session) {
            this.hosts = new StaticHostProvider(new ConnectStringParser(servers).getServerAddresses());
            this.session = session;
        }

        @Override
        public int size() {
            return hosts.size();
        }

        @Override
        public InetSocketAddress next(long spinDelay) {
            InetSocketAddress server = hosts.next(spinDelay);
            attemptedAt = System.nanoTime();
            return server;
        }

        @Override
        public void onConnected() {
            hosts.onConnected();
            session.attemptSucceeded(attemptedAt);
        }

        @Override
        public boolean updateServerList(Collection<InetSocketAddress> servers, InetSocketAddress current) {
            return hosts.updateServerList(servers, current);
        }
    }
}
