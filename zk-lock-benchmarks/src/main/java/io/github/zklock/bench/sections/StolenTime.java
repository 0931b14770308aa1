package io.github.zklock.bench.sections;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Processor time that a virtual machine's host gave to somebody else, in Linux's ticks since boot. */
record StolenTime(long stolen, long total) {

    private static final Path STATISTICS = Path.of("/proc/stat");
    private static final int STEAL_COLUMN = 7;

    /** Zero on a system that does not say. */
    static StolenTime now() throws IOException {
        if (!Files.exists(STATISTICS)) {
            return new StolenTime(0, 0);
        }
        long[] ticks = Arrays.stream(Files.readAllLines(STATISTICS).get(0).split(" +"))
                .skip(1)
                .mapToLong(Long::parseLong)
                .toArray();
        return new StolenTime(
                ticks[STEAL_COLUMN], Arrays.stream(ticks, 0, STEAL_COLUMN + 1).sum());
    }

    double partSince(StolenTime earlier) {
        return (double) (stolen - earlier.stolen) / Math.max(1, total - earlier.total);
    }
}
