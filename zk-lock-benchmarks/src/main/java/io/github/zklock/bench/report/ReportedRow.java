package io.github.zklock.bench.report;

import java.util.List;

/**
 * A measured row, as the tables and the chart show it.
 *
 * @param title the load in words
 * @param targets what is claimed about it
 * @param result what was measured
 */
public record ReportedRow(String title, List<Target> targets, RowResult result) {}
