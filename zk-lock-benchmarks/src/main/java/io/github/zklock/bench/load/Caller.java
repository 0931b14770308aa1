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
    private final CountDownLatch yetToCall;
    private long startedAt;
    private long idleSince;
    private long paused;

    Caller(Client client, Load load, Histogram waits, LongAdder worked, CountDownLatch yetToCall) {
        this.client = client;
        this.keys = load.keys();
        this.workNanos = load.work().toNanos();
        this.pauseNanos = load.pause().toNanos();
        this.waits = waits;
        this.worked = worked;
        this.yetToCall = yetToCall;
    }

    /** Starts this caller's clock, on its own thread, and returns what that thread must close in the end. */
    AutoCloseable enter() throws Exception {
        AutoCloseable outerHold = client.outerHold().call();
        leadIn();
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

    /**
     * Calls off the clock until every rival has had a turn. The first to begin may still keep the key from the last run,
     * and would be granted it a thousand times before it heard of the others.
     */
    private void leadIn() throws Exception {
        for (boolean first = true; yetToCall.getCount() > 0; first = false) {
            client.calls().call(keys.next(), () -> {});
            if (first) {
                yetToCall.countDown();
            }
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
