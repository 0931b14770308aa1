package io.github.zklock.bench.load;

import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** One thread's calls. It is its own body, so that the harness allocates nothing per call. */
final class Caller implements Runnable {

    private final Client client;
    private final Keys keys;
    private final long workNanos;
    private final Histogram waits;
    private final LongAdder worked;
    private long startedAt;
    private long idleSince;

    Caller(Client client, Load load, Histogram waits, LongAdder worked) {
        this.client = client;
        this.keys = load.keys();
        this.workNanos = load.work().toNanos();
        this.waits = waits;
        this.worked = worked;
    }

    /** Starts this caller's clock, on its own thread, and returns what that thread must close in the end. */
    AutoCloseable enter() throws Exception {
        AutoCloseable outerHold = client.outerHold().call();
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

    void call() throws Exception {
        client.calls().call(keys.next(), this);
        idleSince = System.nanoTime();
    }

    @Override
    public void run() {
        long grantedAt = System.nanoTime();
        waits.recordValue(grantedAt - idleSince);
        if (workNanos > 0) {
            long now = grantedAt;
            while (now - grantedAt < workNanos) {
                LockSupport.parkNanos(workNanos - (now - grantedAt));
                now = System.nanoTime();
            }
            worked.add(now - grantedAt);
        }
    }
}
