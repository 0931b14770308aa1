package io.github.zklock.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.DistributedLockTemplate;
import java.time.Duration;
import org.springframework.context.ApplicationContext;

/** The two good ends of a start-up: it locks, or it says why not. */
final class Startups {

    private Startups() {}

    /** Asserts that start-up failed for a reason that we explain, and returns the explanation. */
    static String refusal(Throwable startupFailure) {
        assertThat(startupFailure).as("start-up failure").isNotNull();
        var analysis = new ZkStartupFailureAnalyzer().analyze(startupFailure);
        if (analysis == null) {
            throw new AssertionError("The failure has no analysis", startupFailure);
        }
        return analysis.getDescription() + " " + analysis.getAction();
    }

    static void assertLocks(ApplicationContext context) {
        boolean held = context.getBean(DistributedLockTemplate.class)
                .execute("product-42", Duration.ofSeconds(20), lock -> lock.isHeld());
        assertThat(held).isTrue();
    }
}
