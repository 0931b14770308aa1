/**
 * Test support: {@link io.github.zklock.test.EmbeddedZooKeeper} and {@link io.github.zklock.test.ZkLockTester} for
 * Spring tests, {@link io.github.zklock.test.TestLock} for plain unit tests.
 */
@NullMarked
package io.github.zklock.test;

import org.jspecify.annotations.NullMarked;
