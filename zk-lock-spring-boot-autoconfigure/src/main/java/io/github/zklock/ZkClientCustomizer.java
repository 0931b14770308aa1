package io.github.zklock;

import org.apache.curator.framework.CuratorFrameworkFactory;

/** A bean that adjusts the client on which locks run. Customizers apply in order, after the {@code zk.*} properties. */
@FunctionalInterface
public interface ZkClientCustomizer {

    /** Changes {@code builder}. It must keep the builder's {@code ZookeeperFactory}, which the locks replace. */
    void customize(CuratorFrameworkFactory.Builder builder);
}
