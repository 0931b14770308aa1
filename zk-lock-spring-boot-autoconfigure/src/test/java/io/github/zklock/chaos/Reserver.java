package io.github.zklock.chaos;

import io.github.zklock.LockKind;
import io.github.zklock.LockLostException;
import io.github.zklock.LockUnavailableException;
import io.github.zklock.Reservation;
import io.github.zklock.ReservationEndedException;
import io.github.zklock.Reservations;
import io.github.zklock.chaos.Event.Outcome;
import java.time.Duration;
import java.util.Optional;
import java.util.SplittableRandom;
import org.springframework.context.ApplicationContext;

/** One thread's reservations. Each is released, left to run out, renewed just around its end, or used past its end. */
final class Reserver {

    /** The servers round their time down, and it may be slewed. */
    private static final long MARGIN = Duration.ofMillis(3).toNanos();

    private final Reservations reservations;
    private final Journal journal;
    private final SplittableRandom random;

    Reserver(ApplicationContext context, Journal journal, SplittableRandom random) {
        this.reservations = context.getBean(Reservations.class);
        this.journal = journal;
        this.random = random;
    }

    void reserveOnce() {
        int key = random.nextBoolean() ? Keys.NEW_SEATS.present() : Keys.SEATS.pick(random);
        Duration length = Duration.ofMillis(random.nextInt(20, 100));
        // At worst it tries one write, takes the key, and then puts the reservation in its place.
        Journal.Entry call = journal.call(Workload.RESERVATION, 3 * Worker.CONNECTION_TIMEOUT.toNanos());
        Optional<Reservation> made;
        try {
            made = reservations.tryReserve(Keys.name(key), length);
        } catch (LockUnavailableException e) {
            call.end(Outcome.UNAVAILABLE);
            return;
        }
        call.end(made.isPresent() ? Outcome.GRANTED : Outcome.BUSY);
        made.ifPresent(seat -> {
            Journal.Entry hold = journal.hold(key, LockKind.EXCLUSIVE, seat.fencingToken());
            try {
                goOn(seat.id(), hold, call.start() + length.toNanos() - MARGIN, length);
            } catch (LockUnavailableException | LockLostException | ReservationEndedException allowed) {
                // The journal has what was promised up to here.
            }
        });
    }

    private void goOn(String id, Journal.Entry hold, long end, Duration length) {
        int choice = random.nextInt(4);
        hold.lastedUntil(choice == 0 ? Math.min(end, System.nanoTime()) : end);
        switch (choice) {
            case 0 -> reservations.release(id);
            case 1 -> renewAround(end, id, hold, length);
            case 2 ->
                reservations.execute(id, lock -> {
                    Sleep.forAtLeast(length);
                    long before = System.nanoTime();
                    if (lock.isHeld() && before > end) {
                        hold.lastedUntil(before);
                    }
                    return null;
                });
            default -> Sleep.forAtLeast(length);
        }
    }

    private void renewAround(long end, String id, Journal.Entry hold, Duration length) {
        Sleep.forAtLeast(Duration.ofNanos(end - System.nanoTime() + random.nextLong(-MARGIN, 3 * MARGIN)));
        long before = System.nanoTime();
        if (reservations.renew(id, length).isPresent()) {
            hold.lastedUntil(before + length.toNanos() - MARGIN);
        }
    }
}
