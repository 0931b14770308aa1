/**
 * The way to ZooKeeper: {@link io.github.zklock.engine.wire.Connector} opens sessions, and a {@link
 * io.github.zklock.engine.wire.Wire} carries one. Only this package of the engine touches ZooKeeper's client.
 */
@NullMarked
package io.github.zklock.engine.wire;

import org.jspecify.annotations.NullMarked;
