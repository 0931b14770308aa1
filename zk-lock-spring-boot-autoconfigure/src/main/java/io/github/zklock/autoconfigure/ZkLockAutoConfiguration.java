package io.github.zklock.autoconfigure;

import io.github.zklock.aop.ZkLockAopConfiguration;
import io.github.zklock.job.ZkJobAopConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/**
 * Sets up locks, leader election and liveness from the {@code zk.*} properties. The annotation's support is there even
 * with {@code zk.enabled=false}, so that it can refuse to run a method unlocked.
 */
@AutoConfiguration(afterName = "org.springframework.cloud.zookeeper.ZookeeperAutoConfiguration")
@Import({
    ZkLockAopConfiguration.class,
    ZkJobAopConfiguration.class,
    ConnectionConfiguration.class,
    LockConfiguration.class,
    ReservationConfiguration.class,
    FreshReadsConfiguration.class,
    LivenessConfiguration.class,
    JobConfiguration.class
})
public final class ZkLockAutoConfiguration {}
