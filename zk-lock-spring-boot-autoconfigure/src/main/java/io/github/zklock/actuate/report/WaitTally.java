package io.github.zklock.actuate.report;

import io.github.zklock.actuate.report.LocksReport.HotKey;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Sums of waits for a bounded number of keys, after Misra and Gries. When the table is full, every key pays the median
 * credit, and those with none left go. A sum is never too high, and too low by no more than 2 / {@link #CAPACITY} of all
 * the time waited. Not thread-safe.
 */
final class WaitTally {

    static final int CAPACITY = 1024;

    private static final class Sum {
        long waited;
        long longest;
        long credit;
    }

    private final Map<String, Sum> sums = new HashMap<>();

    void add(String key, long millis) {
        Sum sum = sums.computeIfAbsent(key, absent -> new Sum());
        sum.waited += millis;
        sum.credit += millis;
        sum.longest = Math.max(sum.longest, millis);
        if (sums.size() == CAPACITY) {
            makeRoom();
        }
    }

    Stream<HotKey> keys() {
        return sums.entrySet().stream()
                .map(sum -> new HotKey(sum.getKey(), sum.getValue().waited, sum.getValue().longest));
    }

    private void makeRoom() {
        long median =
                sums.values().stream().mapToLong(sum -> sum.credit).sorted().toArray()[CAPACITY / 2];
        sums.values().forEach(sum -> sum.credit -= median);
        sums.values().removeIf(sum -> sum.credit <= 0);
    }
}
