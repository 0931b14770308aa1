package io.github.zklock.simulation.scenarios;

import static io.github.zklock.simulation.Simulation.simulate;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.LockRequest;
import io.github.zklock.simulation.rules.Call.State;
import io.github.zklock.simulation.world.Application;
import io.github.zklock.simulation.world.Caller;
import io.github.zklock.simulation.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Three instances have passed a key round for long enough to follow it by feeds, and one of them holds it. */
class FedHolderTest {

    private static final Duration ROUND_TRIP = Duration.ofMillis(2);
    private static final Duration WORK = Duration.ofMillis(15);
    private static final LockRequest KEY = LockRequest.of("key");

    /** The holder comes first in both lists. */
    private record Ring(World world, List<Application> instances, List<Caller> line) {

        void pass(int turns, Duration work) {
            for (int turn = 0; turn < turns; turn++) {
                world.runFor(work);
                line.remove(0).release();
                Application last = instances.remove(0);
                instances.add(last);
                line.add(last.ask(KEY));
                world.awaitGrant(line.get(0));
            }
        }

        Duration timeToHearBusy(Application asker) {
            long askedAt = world.stage.now();
            assertThat(world.awaitEnd(asker.ask(KEY.waitFor(Duration.ZERO)))).isEqualTo(State.BUSY);
            return Duration.ofNanos(world.stage.now() - askedAt);
        }
    }

    @Test
    void workBeforePatientWaitersCostsNoRequest() {
        inARing(ring -> {
            long before = ring.world.requestsSent();

            ring.pass(12, WORK);

            // A release with its next join, and at most a heartbeat for each instance.
            assertThat(ring.world.requestsSent() - before).isBetween(12L, 15L);
        });
    }

    @Test
    void singleAttemptBesideTheNextInLineIsSoonToldBusy() {
        inARing(ring -> {
            ring.world.runFor(WORK);

            assertThat(ring.timeToHearBusy(ring.instances.get(1))).isLessThan(ROUND_TRIP.multipliedBy(8));
        });
    }

    @Test
    void singleAttemptIsSoonToldBusyWhenTheWaitersHaveLeft() {
        inARing(ring -> {
            ring.line.subList(1, 3).forEach(Caller::cancel);
            ring.world.runFor(WORK);

            assertThat(ring.timeToHearBusy(ring.instances.get(2))).isLessThan(ROUND_TRIP.multipliedBy(6));
        });
    }

    @Test
    void longTurnsOfShortHoldsMakeNoReleaseWait() {
        simulate(ROUND_TRIP, world -> {
            List<Application> instances = Stream.generate(world::start).limit(3).toList();
            world.awaitCalm();
            List<Caller> line = new ArrayList<>();
            for (int i = 0; i < 2 * instances.size(); i++) {
                line.add(instances.get(i / 2).ask(KEY));
            }
            List<Long> waits = new ArrayList<>();

            for (int turn = 0; turn < 600; turn++) {
                world.runUntil("somebody holds", () -> line.stream().anyMatch(Caller::isHeld));
                int holder = line.stream().map(Caller::isHeld).toList().indexOf(true);
                world.runFor(Duration.ofMillis(1));
                long releasedAt = world.stage.now();
                line.get(holder).release();
                world.awaitEnd(line.get(holder));
                waits.add(world.stage.now() - releasedAt);
                line.set(holder, instances.get(holder / 2).ask(KEY));
            }

            assertThat(waits.subList(400, 600)).allMatch(nanos -> nanos < ROUND_TRIP.toNanos() / 2);
        });
    }

    private static void inARing(Consumer<Ring> script) {
        simulate(ROUND_TRIP, world -> {
            List<Application> instances =
                    new ArrayList<>(Stream.generate(world::start).limit(3).toList());
            world.awaitCalm();
            List<Caller> line = new ArrayList<>();
            for (Application one : instances) {
                line.add(one.ask(KEY));
                world.runFor(ROUND_TRIP.multipliedBy(4));
            }
            Ring ring = new Ring(world, instances, line);
            ring.pass(30, ROUND_TRIP);
            script.accept(ring);
        });
    }
}
