package io.github.zklock.bench.load;

import java.time.Duration;

/**
 * The calls that a peer must serve. Each thread makes its next call as soon as the last has returned and it has paused.
 *
 * @param clients how many instances call
 * @param threads how many threads each instance has
 * @param threadsOfFirst how many the first has instead
 * @param keys which keys they ask for
 * @param work how long each call sleeps under the lock
 * @param pause how long a thread sleeps between two calls, off the clock
 */
public record Load(int clients, int threads, int threadsOfFirst, Keys keys, Duration work, Duration pause) {

    /** A load with an empty body and no pause. */
    public static Load of(int clients, int threads, Keys keys) {
        return new Load(clients, threads, threads, keys, Duration.ZERO, Duration.ZERO);
    }

    public Load withWork(Duration work) {
        return new Load(clients, threads, threadsOfFirst, keys, work, pause);
    }

    public Load withKeys(Keys keys) {
        return new Load(clients, threads, threadsOfFirst, keys, work, pause);
    }

    public Load withPause(Duration pause) {
        return new Load(clients, threads, threadsOfFirst, keys, work, pause);
    }

    public Load withThreadsOfFirst(int threadsOfFirst) {
        return new Load(clients, threads, threadsOfFirst, keys, work, pause);
    }

    public int totalThreads() {
        return (clients - 1) * threads + threadsOfFirst;
    }

    int clientOf(int thread) {
        return thread < clients * threads ? thread % clients : 0;
    }
}
