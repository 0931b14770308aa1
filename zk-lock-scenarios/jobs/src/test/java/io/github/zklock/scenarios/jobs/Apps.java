package io.github.zklock.scenarios.jobs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Instances of an application with Boot's defaults, which share the embedded server of the first. */
final class Apps implements AutoCloseable {

    @EnableAutoConfiguration
    @EnableScheduling
    static class App {}

    final int port = freePort();

    private final Deque<ConfigurableApplicationContext> started = new ArrayDeque<>();

    static ConditionFactory eventually() {
        return Awaitility.await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }

    ConfigurableApplicationContext start(List<Class<?>> beans, String... properties) {
        return start(beans, context -> {}, properties);
    }

    ConfigurableApplicationContext start(
            List<Class<?>> beans, Consumer<ConfigurableApplicationContext> setUp, String... properties) {
        started.push(new SpringApplicationBuilder(App.class)
                .sources(beans.toArray(Class<?>[]::new))
                .initializers((ConfigurableApplicationContext context) -> setUp.accept(context))
                .registerShutdownHook(false)
                .properties(
                        "spring.main.banner-mode=off",
                        "spring.application.name=shop",
                        "zk.embedded.enabled=true",
                        "zk.embedded.port=" + port,
                        "zk.connection-timeout=20s")
                .properties(properties)
                .run());
        return started.peek();
    }

    @Override
    public void close() {
        started.forEach(ConfigurableApplicationContext::close);
    }

    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
