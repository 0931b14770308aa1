package io.github.zklock.engine.runtime;

import java.util.concurrent.TimeUnit;

/**
 * Makes a runaway recursion overflow before it enters the engine, where that does no harm. An overflow inside costs the
 * session, and with it every other thread's hold.
 */
public final class StackRoom {

    /** About 16 KB of compiled frames, several times what a call needs in the engine and ZooKeeper's client. */
    private static final int FRAMES = 200;

    private static final long NOW_AND_THEN = TimeUnit.MILLISECONDS.toNanos(1);

    /** Only a hint, so threads may race for it. */
    private long provedAt;

    /** Throws {@link StackOverflowError} unless there is stack to spare. It takes under a microsecond. */
    public static void require() {
        descend(FRAMES, 1, 2, 3, 4, 5, 6, 7);
    }

    /** The same, but so rarely that it costs a hot key nothing. */
    public void requireNowAndThen(long now) {
        if (Math.abs(now - provedAt) > NOW_AND_THEN) {
            require();
            provedAt = now;
        }
    }

    /** The values are needed after the call, so each frame must keep them. */
    private static long descend(int frames, long a, long b, long c, long d, long e, long f, long g) {
        return frames == 0 ? a : (((descend(frames - 1, b, c, d, e, f, g, a) * a + b) * c + d) * e + f) * g;
    }
}
