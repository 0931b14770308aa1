/** One caller's wait for all of its keys, and its release. */
@NullMarked
package io.github.zklock.engine.call;

import org.jspecify.annotations.NullMarked;
