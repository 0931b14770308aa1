package io.github.zklock.shop;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Why the shop turns a request down. Nothing was changed. */
final class Refusal extends ResponseStatusException {

    private static final long serialVersionUID = 1;

    private Refusal(HttpStatus status, String reason) {
        super(status, reason);
    }

    static Refusal badRequest(String reason) {
        return new Refusal(HttpStatus.BAD_REQUEST, reason);
    }

    static Refusal unknownProduct(long id) {
        return new Refusal(HttpStatus.NOT_FOUND, "There is no product " + id + ".");
    }

    static Refusal soldOut(String name, int stock) {
        return new Refusal(
                HttpStatus.CONFLICT, name + (stock == 0 ? " is sold out." : " has only " + stock + " left."));
    }

    static Refusal seatTaken(String seat) {
        return new Refusal(HttpStatus.CONFLICT, "Seat " + seat + " is taken.");
    }

    static Refusal fencedOff(long id) {
        return new Refusal(
                HttpStatus.SERVICE_UNAVAILABLE,
                "A later holder of the lock has taken over product " + id + ". Try again. If ZooKeeper's data was"
                        + " wiped, its tokens started again: set product.fence to 0 in the database.");
    }
}
