package io.github.zklock.simulation.scenarios;

import static io.github.zklock.simulation.Simulation.simulate;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.LockRequest;
import io.github.zklock.simulation.rules.Call.State;
import io.github.zklock.simulation.world.Application;
import io.github.zklock.simulation.world.Caller;
import io.github.zklock.simulation.world.World;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A caller on a busy instance has just joined a key's queue, behind one holder. */
class RecountTest {

    private static final Duration ROUND_TRIP = Duration.ofMillis(8);
    private static final LockRequest KEY = LockRequest.of("key");

    private record Meeting(World world, Caller holder, Application busy, Caller waiter) {}

    @Test
    void briefHolderCostsNoListingAndNoWatch() {
        behindOneHolder(meeting -> {
            long before = meeting.busy.client().readsSent();
            meeting.holder.release();

            meeting.world.awaitGrant(meeting.waiter);

            assertThat(meeting.busy.client().readsSent()).isEqualTo(before);
        });
    }

    @Test
    void holderThatStaysIsWaitedFor() {
        behindOneHolder(meeting -> {
            meeting.world.runFor(Duration.ofSeconds(1));
            assertThat(meeting.waiter.state()).isEqualTo(State.WAITING);

            meeting.holder.release();
            meeting.world.awaitGrant(meeting.waiter);
        });
    }

    @Test
    void holderIsNotTakenForOurOwnDeletedNode() {
        behindOneHolder(meeting -> {
            meeting.world.faults.deleteByHand("key", meeting.world.queue("key").get(1));
            meeting.world.runFor(Duration.ofSeconds(1));

            assertThat(meeting.waiter.state()).isEqualTo(State.WAITING);
            assertThat(meeting.holder.isHeld()).isTrue();
        });
    }

    private static void behindOneHolder(Consumer<Meeting> script) {
        simulate(ROUND_TRIP, world -> {
            Application busy = world.start();
            Application other = world.start();
            world.awaitCalm();
            Caller first = world.take(busy, KEY);
            first.release();
            world.runFor(ROUND_TRIP);
            Caller holder = world.take(other, KEY);
            world.runFor(Duration.ofMillis(300));
            for (int i = 0; i < 5; i++) {
                Caller company = busy.ask(LockRequest.of("other" + i));
                company.onGrant(company::release);
            }
            Caller waiter = busy.ask(KEY);
            world.runUntil("it has joined", () -> world.queue("key").size() == 2);
            script.accept(new Meeting(world, holder, busy, waiter));
        });
    }
}
