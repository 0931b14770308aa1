package io.github.zklock.chaos;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** For the places where a length of time is the point: how long a fault or a hold lasts. */
public final class Sleep {

    private Sleep() {}

    public static void forAtLeast(Duration length) {
        long end = System.nanoTime() + length.toNanos();
        for (long left = length.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
