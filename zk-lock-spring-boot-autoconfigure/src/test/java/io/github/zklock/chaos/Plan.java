package io.github.zklock.chaos;

import java.nio.file.Path;
import java.time.Duration;

/**
 * The settings of a run.
 *
 * @param duration for how long faults keep coming
 * @param seed fixes the faults and each thread's choices, but not how threads interleave
 * @param rate the most calls that one thread makes in a second
 * @param slack how late a call may end
 * @param directory where the journals and the log go
 */
record Plan(Duration duration, long seed, int rate, Duration slack, Path directory) {}
