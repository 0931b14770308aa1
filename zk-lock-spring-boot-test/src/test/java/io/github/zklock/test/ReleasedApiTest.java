package io.github.zklock.test;

import static io.github.zklock.test.ApiListing.DUTY;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds today's public types to the listing of the last release. This module sees both public packages. */
class ReleasedApiTest {

    private static List<String> released;
    private static Collection<String> today;

    @BeforeAll
    static void list() throws Exception {
        released = Files.readAllLines(Path.of("../compat/released-api.txt"));
        today = ApiListing.of(ApiListing.publicTypes());
        Files.write(Path.of("target/api.txt"), today);
    }

    @Test
    void allThatAReleasedProgramMayRelyOnStillHolds() {
        assertThat(released).isNotEmpty();
        assertThat(released.stream().filter(line -> !line.contains(DUTY) && !today.contains(line)))
                .as("released facts that no longer hold")
                .isEmpty();
    }

    @Test
    void noReleasedTypeAsksForAnotherMethodOrAttribute() {
        Set<String> types = released.stream().map(ReleasedApiTest::typeOf).collect(toSet());
        assertThat(today.stream()
                        .filter(line ->
                                line.contains(DUTY) && types.contains(typeOf(line)) && !released.contains(line)))
                .as("new duties; give each a default")
                .isEmpty();
    }

    private static String typeOf(String line) {
        return line.substring(0, line.indexOf(':'));
    }
}
