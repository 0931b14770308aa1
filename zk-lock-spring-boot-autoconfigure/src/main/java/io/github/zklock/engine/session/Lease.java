package io.github.zklock.engine.session;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The time, on our monotonic clock, before which a session of timeout T cannot have expired.
 *
 * <p>Only the leader expires sessions, and it hears of a follower's clients in ping replies, up to T/4 late. So a
 * write's success does not show that the write renewed the session. It shows that the leader has had the follower's
 * reply to every ping that came before the <em>witness</em>, the last write answered before this one was sent. Those
 * replies cover the <em>anchor</em>, the last write answered 0.27 T before the witness was sent. The lease runs
 * 0.95 T from when the anchor was sent. Both figures leave 5% for clocks that run at different rates.
 *
 * <p>Connecting renews the session on the leader directly, so the start of a connection attempt is an anchor too, once
 * a later write shows that the leader was a real one.
 *
 * <p>Only {@link #term} and {@link Term} may be used without the engine's lock.
 */
public final class Lease {

    /** Why a hold is lost when its term ends. */
    public static final String RAN_OUT = "its lease ran out, because ZooKeeper did not confirm the session in time";

    /** One unbroken stretch of the lease. Once anybody has seen it over, it stays over. */
    public static final class Term {

        private static final long OVER = Long.MIN_VALUE;

        private final AtomicLong endsAt;

        private Term(long endsAt) {
            this.endsAt = new AtomicLong(endsAt);
        }

        public boolean isValid(long now) {
            while (true) {
                long end = endsAt.get();
                if (end == OVER || end - now > 0) {
                    return end != OVER;
                }
                endsAt.compareAndSet(end, OVER);
            }
        }

        private boolean extend(long newEnd, long now) {
            return isValid(now) && endsAt.updateAndGet(end -> end == OVER ? OVER : later(end, newEnd)) != OVER;
        }
    }

    /** A write on its way, and the anchor that its success will prove. */
    record Stamp(long sentAt, long anchor) {}

    private record Answered(long sentAt, long answeredAt) {}

    private final long timeout;
    private final ArrayDeque<Answered> futureAnchors = new ArrayDeque<>();
    private long anchor;
    private long lastWriteSentAt;
    private volatile Term term = new Term(Term.OVER);

    /** A lease that the first successful write will start, for a connection attempted at {@code attemptedAt}. */
    Lease(long timeout, long attemptedAt) {
        this.timeout = timeout;
        this.anchor = attemptedAt;
        this.lastWriteSentAt = attemptedAt;
    }

    long timeout() {
        return timeout;
    }

    /** Whether a write is due. After a pause the anchor is old, and it takes several writes to get a new one. */
    boolean wantsWrite(long now) {
        Term running = term(now);
        return running == null || now - lastWriteSentAt >= timeout / 10 || running.endsAt.get() - now < timeout / 3;
    }

    /** The running term, or {@code null} when the session may have expired by {@code now}. */
    @Nullable
    Term term(long now) {
        Term current = term;
        return current.isValid(now) ? current : null;
    }

    void reconnected(long attemptedAt) {
        anchor = later(anchor, attemptedAt);
    }

    Stamp sending(long now) {
        return new Stamp(now, anchor);
    }

    void succeeded(Stamp write, long now) {
        long end = write.anchor() + timeout - timeout / 20;
        if (!term.extend(end, now) && end - now > 0) {
            term = new Term(end);
        }
        // This write is the witness for all that are sent from now on.
        while (!futureAnchors.isEmpty()
                && write.sentAt() - futureAnchors.getFirst().answeredAt() >= timeout / 4 + timeout / 50) {
            anchor = later(anchor, futureAnchors.removeFirst().sentAt());
        }
        // A sample is enough, and bounds the memory at any rate of writes.
        if (futureAnchors.isEmpty() || now - futureAnchors.getLast().answeredAt() >= timeout / 200) {
            futureAnchors.addLast(new Answered(write.sentAt(), now));
        }
        lastWriteSentAt = write.sentAt();
    }

    void end() {
        term.endsAt.set(Term.OVER);
    }

    private static long later(long a, long b) {
        return a - b > 0 ? a : b;
    }
}
