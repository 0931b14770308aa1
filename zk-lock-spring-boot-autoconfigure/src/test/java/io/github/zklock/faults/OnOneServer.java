package io.github.zklock.faults;

import io.github.zklock.testbed.Ensemble;
import io.github.zklock.testbed.Relay;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** A server process for the class, and a scene with one faulty link for each test. */
abstract class OnOneServer {

    static final Duration TICK = Duration.ofMillis(250);

    static Ensemble ensemble;

    Scene scene;
    Inspector inspector;
    Relay link;

    @BeforeAll
    static void startServer() {
        ensemble = Scene.quick(Ensemble.ofOne(), TICK).start();
    }

    @AfterAll
    static void stopServer() {
        ensemble.close();
    }

    @BeforeEach
    void setScene() {
        scene = new Scene(ensemble);
        inspector = scene.inspector();
        link = scene.linkTo(ensemble.leader());
    }

    @AfterEach
    void clearScene() {
        scene.close();
    }
}
