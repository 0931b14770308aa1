/** The server processes that the peers lock on. */
@NullMarked
package io.github.zklock.bench.servers;

import org.jspecify.annotations.NullMarked;
