/** Drives one peer with one load under JMH, and says what that cost. */
@NullMarked
package io.github.zklock.bench.load;

import org.jspecify.annotations.NullMarked;
