package io.github.zklock.chaos;

import io.github.zklock.HeldLock;
import io.github.zklock.LockInterruptedException;
import io.github.zklock.LockKind;
import io.github.zklock.LockLostException;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.LockUnavailableException;
import io.github.zklock.chaos.Event.Outcome;
import io.github.zklock.chaos.Journal.Entry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/** Writes one call to the journal: its acquire, its holds, and its release. */
final class Attempt {

    private static final long LOOK_EVERY_NANOS = Duration.ofMillis(5).toNanos();

    private final Journal journal;
    private final Workload workload;
    private final LockRequest request;
    private final Entry acquire;
    private volatile List<Entry> holds = List.of();
    private volatile Entry release;

    Attempt(Journal journal, Workload workload, LockRequest request) {
        this.journal = journal;
        this.workload = workload;
        this.request = request;
        Duration limit = DeadlineCheck.limitOf(request.waitFor().orElseThrow(), Worker.CONNECTION_TIMEOUT);
        acquire = journal.call(workload, limit.toNanos());
    }

    /** Does {@code work} under the lock, then keeps it for {@code length} or until it is lost. */
    void hold(HeldLock lock, Runnable work, Duration length) {
        acquire.end(Outcome.GRANTED);
        LockKind kind = request.claims().get(0).kind();
        holds = lock.keys().stream()
                .map(key -> journal.hold(Keys.number(key), kind, lock.fencingToken(key)))
                .toList();
        if (look(lock)) {
            // The session outlives a valid lease by more than the least hold, so not even a kill shortens that.
            lastedUntil(acquire.start() + request.holdAtLeast().toNanos());
        }
        work.run();
        long end = System.nanoTime() + length.toNanos();
        for (long left = length.toNanos(); look(lock) && left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(Math.min(left, LOOK_EVERY_NANOS));
        }
        release = journal.call(workload, Worker.CONNECTION_TIMEOUT.toNanos());
    }

    /** The call returned. If it never ran its body, it was skipped. */
    void returned() {
        end(release == null ? Outcome.BUSY : Outcome.RELEASED);
    }

    /** The call threw. Anything but the failures that its stage allows is thrown on. */
    void failed(RuntimeException error) {
        Throwable cause = error instanceof CompletionException ? error.getCause() : error;
        boolean held = release != null;
        end(held ? Outcome.LOST : refusal(cause));
        boolean allowed = held ? cause instanceof LockLostException : isRefusal(cause);
        if (!allowed) {
            throw error;
        }
    }

    private static boolean isRefusal(Throwable cause) {
        return refusal(cause) != Outcome.ABANDONED
                || cause instanceof LockInterruptedException
                || cause instanceof CancellationException;
    }

    private static Outcome refusal(Throwable cause) {
        if (cause instanceof LockTimeoutException) {
            return Outcome.BUSY;
        }
        return cause instanceof LockUnavailableException ? Outcome.UNAVAILABLE : Outcome.ABANDONED;
    }

    private void end(Outcome outcome) {
        (release == null ? acquire : release).end(outcome);
    }

    private boolean look(HeldLock lock) {
        long before = System.nanoTime();
        boolean held = lock.isHeld();
        if (held) {
            lastedUntil(before);
        }
        return held;
    }

    private void lastedUntil(long time) {
        holds.forEach(hold -> hold.lastedUntil(time));
    }
}
