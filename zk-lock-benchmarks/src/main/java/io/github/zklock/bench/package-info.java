/** The command that measures zk-lock beside its peers. */
@NullMarked
package io.github.zklock.bench;

import org.jspecify.annotations.NullMarked;
