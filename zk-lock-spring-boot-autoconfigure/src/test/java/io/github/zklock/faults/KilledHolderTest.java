package io.github.zklock.faults;

import io.github.zklock.HeldLock;
import io.github.zklock.testbed.ChildJvm;
import io.github.zklock.testbed.Patience;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class KilledHolderTest extends OnOneServer {

    @Test
    void nextWaiterHasTheKeyWithinASessionAndATick() {
        Client rival = scene.client();

        Punctuality.assertWithin(Client.SHORT_SESSION.plus(TICK), () -> {
            try (ChildJvm holder = HolderMain.command(scene.connectString(), Client.SHORT_SESSION)
                    .start()) {
                holder.awaitLine(HolderMain.HOLDING);
                List<CompletableFuture<HeldLock>> waits =
                        Kind.ALL.stream().map(kind -> rival.ask(kind.rival())).toList();

                holder.kill();

                Duration time = Punctuality.time(() -> waits.forEach(Patience::get));
                waits.forEach(wait -> wait.join().close());
                return time;
            }
        });
    }
}
