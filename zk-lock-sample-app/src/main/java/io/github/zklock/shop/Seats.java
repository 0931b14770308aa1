package io.github.zklock.shop;

import io.github.zklock.HeldLock;
import io.github.zklock.Reservation;
import io.github.zklock.Reservations;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Holds a seat while the customer pays, who may then reach any instance. */
@RestController
class Seats {

    private static final Duration HOLD = Duration.ofMinutes(10);

    record Ticket(String seat) {}

    /** With no token, which would outgrow a JavaScript number. */
    record Hold(String id, Instant expiresAt) {}

    private final Reservations reservations;
    private final JdbcClient jdbc;

    Seats(Reservations reservations, JdbcClient jdbc) {
        this.reservations = reservations;
        this.jdbc = jdbc;
    }

    @PostMapping("/seats/{typed}/reservation")
    @ResponseStatus(HttpStatus.CREATED)
    Hold hold(@PathVariable String typed) {
        String seat = typed.strip().toUpperCase(Locale.ROOT);
        if (!seat.matches("([1-9]|[12][0-9]|30)[A-F]")) {
            throw Refusal.badRequest("Seats run from 1A to 30F.");
        }
        Reservation reservation = reserve(seat);
        if (jdbc.sql("SELECT seat FROM ticket WHERE seat = ?")
                .param(seat)
                .query(String.class)
                .optional()
                .isPresent()) {
            reservations.release(reservation.id());
            throw Refusal.seatTaken(seat);
        }
        return new Hold(reservation.id(), reservation.expiresAt());
    }

    @PostMapping("/reservations/{id}/ticket")
    @ResponseStatus(HttpStatus.CREATED)
    Ticket buy(@PathVariable String id) {
        return reservations.execute(id, lock -> {
            Ticket ticket = sell(lock);
            reservations.release(id);
            return ticket;
        });
    }

    @DeleteMapping("/reservations/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void giveUp(@PathVariable String id) {
        reservations.release(id);
    }

    private Reservation reserve(String seat) {
        return reservations.tryReserve("seat-" + seat, HOLD).orElseThrow(() -> Refusal.seatTaken(seat));
    }

    /** A repeat under the same reservation, whose first release did not get through, finds its own ticket. */
    private Ticket sell(HeldLock lock) {
        String seat = lock.key().substring("seat-".length());
        jdbc.sql("INSERT IGNORE INTO ticket (seat, token) VALUES (?, ?)")
                .params(seat, lock.fencingToken())
                .update();
        if (jdbc.sql("SELECT token FROM ticket WHERE seat = ?")
                        .param(seat)
                        .query(Long.class)
                        .single()
                != lock.fencingToken()) {
            throw Refusal.seatTaken(seat);
        }
        return new Ticket(seat);
    }
}
