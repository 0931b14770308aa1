/** Each lock library, used as its own documentation advises. */
@NullMarked
package io.github.zklock.bench.peers;

import org.jspecify.annotations.NullMarked;
