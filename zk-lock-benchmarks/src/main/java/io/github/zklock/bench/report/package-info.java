/** Stores measurements, and turns them into tables and a chart. */
@NullMarked
package io.github.zklock.bench.report;

import org.jspecify.annotations.NullMarked;
