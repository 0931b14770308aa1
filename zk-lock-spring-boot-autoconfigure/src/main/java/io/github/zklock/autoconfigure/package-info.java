/** The {@code zk.*} properties, the beans built from them, and their start-up and shutdown. */
@NullMarked
package io.github.zklock.autoconfigure;

import org.jspecify.annotations.NullMarked;
