/** Time, threads and the engine's lock. A simulation replaces the {@link io.github.zklock.engine.runtime.Platform}. */
@NullMarked
package io.github.zklock.engine.runtime;

import org.jspecify.annotations.NullMarked;
