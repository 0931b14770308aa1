package io.github.zklock.test;

import io.github.zklock.HeldLock;
import io.github.zklock.ZkLock;

/** The application code under test. */
class Checkout {

    interface Payments {
        void charge(long product);
    }

    private final Payments payments;

    Checkout(Payments payments) {
        this.payments = payments;
    }

    @ZkLock(key = "product-#<id>", waitFor = "0")
    public long buy(long id) {
        payments.charge(id);
        return HeldLock.current().fencingToken();
    }
}
