package io.github.zklock.bench.load;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Chooses the key of each call. */
public interface Keys {

    /** A key that no call has had before. */
    Keys NEW = new AtomicLong(1_000_000)::incrementAndGet;

    /** The same key for every call. */
    Keys ONE = () -> 0;

    long next();

    /** Any of {@code count} keys, all equally likely. */
    static Keys uniform(int count) {
        return () -> ThreadLocalRandom.current().nextInt(count);
    }

    /** Any of {@code count} keys, of which the n-th comes 1/n times as often as the first. */
    static Keys zipf(int count) {
        double[] cumulative =
                IntStream.rangeClosed(1, count).mapToDouble(rank -> 1.0 / rank).toArray();
        Arrays.parallelPrefix(cumulative, Double::sum);
        return () -> {
            int found =
                    Arrays.binarySearch(cumulative, ThreadLocalRandom.current().nextDouble(cumulative[count - 1]));
            return found < 0 ? -found - 1 : found;
        };
    }
}
