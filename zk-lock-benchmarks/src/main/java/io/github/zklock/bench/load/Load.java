package io.github.zklock.bench.load;

import java.time.Duration;

/**
 * The calls that a peer must serve. Each thread makes its next call as soon as the last has returned.
 *
 * @param clients how many instances call
 * @param threads how many threads each instance has
 * @param keys which keys they ask for
 * @param work how long each call sleeps under the lock
 */
public record Load(int clients, int threads, Keys keys, Duration work) {

    /** A load with an empty body. */
    public static Load of(int clients, int threads, Keys keys) {
        return new Load(clients, threads, keys, Duration.ZERO);
    }

    public Load withWork(Duration work) {
        return new Load(clients, threads, keys, work);
    }

    public Load withKeys(Keys keys) {
        return new Load(clients, threads, keys, work);
    }

    public int totalThreads() {
        return clients * threads;
    }
}
