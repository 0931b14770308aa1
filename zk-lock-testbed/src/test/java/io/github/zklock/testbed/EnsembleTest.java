package io.github.zklock.testbed;

import static io.github.zklock.testbed.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class EnsembleTest {

    @Test
    void othersElectALeaderWhileTheOldOneIsIsolatedAndItFollowsOnceBack() {
        try (Ensemble ensemble = Ensemble.ofThree()
                .tick(Duration.ofMillis(250))
                .fsync(false)
                .relayPeers()
                .start()) {
            Server old = ensemble.leader();
            List<Server> others = ensemble.followers();

            old.isolate();
            eventually()
                    .until(() -> old.mode().isEmpty()
                            && others.stream().allMatch(server -> server.mode().isPresent()));
            assertThat(ensemble.leader()).isIn(others);

            ensemble.heal();
            assertThat(old.mode()).isPresent();
        }
    }

    @Test
    void killedServerComesBackOnItsPort() {
        try (Ensemble ensemble = Ensemble.ofOne().start()) {
            Server server = ensemble.leader();
            server.kill();
            assertThat(server.mode()).isEmpty();

            ensemble.heal();
            assertThat(server.mode()).contains("standalone");
        }
    }
}
