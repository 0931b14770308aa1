package io.github.zklock.bench.load;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** One thread's calls. It is its own body, so that the harness allocates nothing per call. */
final class Caller implements Runnable {

    private final Client client;
    private final Keys keys;
    private final long workNanos;
    private final long pauseNanos;
    private final Histogram waits;
    private final LongAdder worked;
    private final CountDownLatch everybodyReady;
    private long startedAt;
    private long idleSince;
    private long paused;

    Caller(Client client, Load load, Histogram waits, LongAdder worked, CountDownLatch everybodyReady) {
        this.client = client;
        this.keys = load.keys();
        this.workNanos = load.work().toNanos();
        this.pauseNanos = load.pause().toNanos();
        this.waits = waits;
        this.worked = worked;
        this.everybodyReady = everybodyReady;
    }

    /** Starts this caller's clock, on its own thread, and returns what that thread must close in the end. */
    AutoCloseable enter() throws Exception {
        AutoCloseable outerHold = client.outerHold().call();
        // A thread that began alone would be granted a kept key a thousand times before its first rival came.
        everybodyReady.countDown();
        everybodyReady.await();
        startedAt = System.nanoTime();
        idleSince = startedAt;
        return outerHold;
    }

    long startedAt() {
        return startedAt;
    }

    long finishedAt() {
        return idleSince;
    }

    long paused() {
        return paused;
    }

    void call() throws Exception {
        if (pauseNanos > 0) {
            long end = sleep(idleSince, pauseNanos);
            paused += end - idleSince;
            idleSince = end;
        }
        client.calls().call(keys.next(), this);
        idleSince = System.nanoTime();
    }

    @Override
    public void run() {
        long grantedAt = System.nanoTime();
        waits.recordValue(grantedAt - idleSince);
        if (workNanos > 0) {
            worked.add(sleep(grantedAt, workNanos) - grantedAt);
        }
    }

    /** Returns the time of waking. */
    private static long sleep(long from, long nanos) {
        long now = from;
        while (now - from < nanos) {
            LockSupport.parkNanos(nanos - (now - from));
            now = System.nanoTime();
        }
        return now;
    }
}
