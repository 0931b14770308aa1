package io.github.zklock.faults;

import static io.github.zklock.testbed.Patience.eventually;

import io.github.zklock.HeldLock;
import io.github.zklock.LockKind;
import io.github.zklock.LockRequest;
import io.github.zklock.chaos.Event.Hold;
import io.github.zklock.chaos.HoldCheck;
import io.github.zklock.chaos.Violations;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/** Keeps asking holders whether they hold, and gives what they said to the chaos run's check. */
final class Witness {

    private final List<Testimony> testimonies = new CopyOnWriteArrayList<>();

    /** Follows a hold of any library. Call it after the grant. */
    void follow(String holder, String key, LockKind kind, long token, BooleanSupplier held) {
        Testimony testimony = new Testimony(holder, key, kind, token, held);
        testimony.ask();
        testimonies.add(testimony);
    }

    HeldLock follow(String holder, LockRequest request, HeldLock lock) {
        request.claims()
                .forEach(claim ->
                        follow(holder, claim.key(), claim.kind(), lock.fencingToken(claim.key()), lock::isHeld));
        // The moment of a grant is when a former holder is the most likely to be wrong.
        askAll();
        return lock;
    }

    List<HeldLock> occupyAll(String holder, Client client) {
        return Kind.ALL.stream()
                .flatMap(kind -> kind.occupy(client).stream().map(lock -> follow(holder, kind.request(), lock)))
                .toList();
    }

    /** Asks for a rival of every kind, and watches until all are granted. */
    Violations watchTakeover(Client rival) {
        return watchUntil(CompletableFuture.allOf(Kind.ALL.stream()
                .map(kind -> rival.ask(kind.rival()).thenApply(lock -> follow("rival", kind.rival(), lock)))
                .toArray(CompletableFuture<?>[]::new)));
    }

    Violations watchUntil(CompletableFuture<?> end) {
        eventually("the takeover").until(() -> {
            askAll();
            return end.isDone();
        });
        end.join();
        askAll();
        return HoldCheck.judge(testimonies.stream().map(Testimony::asHold).toList());
    }

    private void askAll() {
        testimonies.forEach(Testimony::ask);
    }

    private static final class Testimony {

        private final String holder;
        private final String key;
        private final LockKind kind;
        private final long token;
        private final BooleanSupplier held;
        private final long from = System.nanoTime();
        private long until = from - 1;

        Testimony(String holder, String key, LockKind kind, long token, BooleanSupplier held) {
            this.holder = holder;
            this.key = key;
            this.kind = kind;
            this.token = token;
            this.held = held;
        }

        synchronized void ask() {
            long before = System.nanoTime();
            if (held.getAsBoolean()) {
                until = before;
            }
        }

        synchronized Hold asHold() {
            return new Hold(holder, key, kind, token, from, until);
        }
    }
}
