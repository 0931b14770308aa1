package io.github.zklock.scenarios.threads;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.test.ZkLockTester;
import io.github.zklock.testbed.Patience;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** An application with Spring Boot's defaults, on a ZooKeeper of its own. */
record App(ConfigurableApplicationContext context) implements AutoCloseable {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @EnableAutoConfiguration
    @Import(ZkLockTester.class)
    static class Defaults {}

    static App start(WebApplicationType web, Class<?> beans, String... properties) {
        return new App(new SpringApplicationBuilder(beans, Defaults.class)
                .web(web)
                .registerShutdownHook(false)
                .properties(
                        "spring.main.banner-mode=off",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "zk.embedded.enabled=true",
                        "zk.embedded.port=0",
                        "zk.connection-timeout=15s")
                .properties(properties)
                .run());
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    DistributedLockTemplate locks() {
        return bean(DistributedLockTemplate.class);
    }

    ZkLockTester rival() {
        return bean(ZkLockTester.class);
    }

    boolean isFree(String key) {
        return isFree(locks(), key);
    }

    /** Asks as a stranger would, also from the holder's own thread. */
    static boolean isFree(DistributedLockTemplate locks, String key) {
        try {
            HeldLock lock = locks.acquireAsync(key, Duration.ZERO).join();
            lock.close();
            return true;
        } catch (CompletionException e) {
            if (e.getCause() instanceof LockTimeoutException) {
                return false;
            }
            throw e;
        }
    }

    HttpResponse<String> get(String path) {
        return send(path).join();
    }

    CompletableFuture<HttpResponse<String>> send(String path) {
        URI uri = URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
        return HTTP.sendAsync(
                HttpRequest.newBuilder(uri)
                        .timeout(Patience.LIMIT)
                        .header("Origin", "http://shop.example")
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() {
        context.close();
    }
}
