/**
 * The public API. Put {@link io.github.zklock.ZkLock} on a method or inject a {@link
 * io.github.zklock.DistributedLockTemplate} to lock; inject a {@link io.github.zklock.ClusterMonitor} to see the live
 * instances.
 */
@NullMarked
package io.github.zklock;

import org.jspecify.annotations.NullMarked;
