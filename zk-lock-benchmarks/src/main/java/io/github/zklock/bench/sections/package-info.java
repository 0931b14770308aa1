/** What is measured: the rows, their peers and targets, and the studies that are no race between peers. */
@NullMarked
package io.github.zklock.bench.sections;

import org.jspecify.annotations.NullMarked;
