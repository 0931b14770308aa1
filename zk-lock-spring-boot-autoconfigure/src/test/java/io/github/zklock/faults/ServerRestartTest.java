package io.github.zklock.faults;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.HeldLock;
import io.github.zklock.LockRequest;
import io.github.zklock.chaos.Sleep;
import io.github.zklock.testbed.Ensemble;
import io.github.zklock.testbed.Patience;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** A server dies under applications with default settings, which notice nothing but a wait. */
class ServerRestartTest {

    private static final Duration DEFAULT_SESSION = Duration.ofSeconds(15);

    private final AtomicLong grants = new AtomicLong();
    private final AtomicBoolean working = new AtomicBoolean(true);

    @Test
    void killingTheLeaderLosesNoHoldAndFailsNoCaller() {
        try (Ensemble ensemble = Ensemble.ofThree().start();
                ConfigurableApplicationContext first = start(ensemble);
                ConfigurableApplicationContext second = start(ensemble)) {
            List<HeldLock> holds = Kind.occupyAll(Client.of(first));
            List<CompletableFuture<Void>> callers = Stream.of(first, second)
                    .flatMap(application -> Kind.ALL.stream().map(kind -> keepCalling(Client.of(application), kind)))
                    .toList();
            awaitMoreGrants();

            ensemble.leader().kill();

            // Only now has every lease from before the fault run out.
            Sleep.forAtLeast(DEFAULT_SESSION);
            awaitMoreGrants();
            working.set(false);
            assertThat(callers).allSatisfy(caller -> assertThat(caller).succeedsWithin(Patience.LIMIT));
            assertThat(holds).allMatch(HeldLock::isHeld);
            holds.forEach(HeldLock::close);
        } finally {
            working.set(false);
        }
    }

    private CompletableFuture<Void> keepCalling(Client client, Kind kind) {
        LockRequest request = LockRequest.ofClaims(kind.request().claims().stream()
                .map(claim -> new LockRequest.Claim("busy-" + claim.key(), claim.kind()))
                .toList());
        return CompletableFuture.runAsync(
                () -> {
                    while (working.get()) {
                        client.locks().run(request, lock -> Sleep.forAtLeast(Duration.ofMillis(20)));
                        grants.incrementAndGet();
                    }
                },
                task -> new Thread(task).start());
    }

    private void awaitMoreGrants() {
        long goal = grants.get() + 100;
        eventually("more grants").until(() -> grants.get() >= goal);
    }

    private static ConfigurableApplicationContext start(Ensemble ensemble) {
        return SmallApplication.with().run("--zk.connect-string=" + ensemble.connectString());
    }
}
