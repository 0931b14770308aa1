package io.github.zklock.faults;

import static io.github.zklock.testbed.Patience.eventually;

import io.github.zklock.HeldLock;
import io.github.zklock.LockException;
import io.github.zklock.LockRequest;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** A process that holds keys while unrelated code fills its heap for half a second. */
public final class FullHeapMain {

    static final String OUTCOME = "@outcome";
    static final String FINE = "locks work, and no loss went unreported";

    private static Object[] ballast;

    private FullHeapMain() {}

    public static void main(String[] args) {
        Duration session = Duration.ofSeconds(4);
        Client client = Client.connect(args[0], session);
        HeldLock hold = client.take(LockRequest.of("held"));
        AtomicBoolean told = new AtomicBoolean();
        hold.onLost(() -> told.set(true));
        Runnable useAKey = () -> client.locks().acquire("other", session).close();
        useAKey.run();

        fillHeapFor(Duration.ofMillis(500).toNanos(), useAKey);

        String outcome = FINE;
        try {
            // Longer than a lease, so that a heartbeat which has stopped shows.
            eventually("locks that work")
                    .atMost(Duration.ofSeconds(40))
                    .during(session)
                    .until(() -> client.engine().status().leaseValid());
            eventually("a report of the loss").atMost(Duration.ofSeconds(10)).until(() -> hold.isHeld() || told.get());
            useAKey.run();
        } catch (RuntimeException e) {
            outcome = e.toString();
        }
        System.out.println(OUTCOME + " " + outcome);
    }

    private static void fillHeapFor(long nanos, Runnable meanwhile) {
        for (int size = 1 << 18; size > 0; size /= 4) {
            fillWith(size);
        }
        for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
            fillWith(1);
            try {
                meanwhile.run();
            } catch (OutOfMemoryError | LockException expected) {
                // The heap is full.
            }
        }
        ballast = null;
    }

    private static void fillWith(int size) {
        try {
            while (true) {
                Object[] more = new Object[size];
                more[0] = ballast;
                ballast = more;
            }
        } catch (OutOfMemoryError full) {
            // That was the aim.
        }
    }
}
