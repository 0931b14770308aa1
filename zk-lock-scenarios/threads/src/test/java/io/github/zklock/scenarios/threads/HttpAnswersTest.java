package io.github.zklock.scenarios.threads;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.LockMode;
import io.github.zklock.LockRequest;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.ZkLock;
import io.github.zklock.test.ZkLockTester;
import io.github.zklock.testbed.Loopback;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

class HttpAnswersTest {

    static final String KEY = "secret-seat";

    @Nested
    class OnMvc extends Answers {
        OnMvc() {
            super(WebApplicationType.SERVLET);
        }
    }

    @Nested
    class OnWebFlux extends Answers {
        OnWebFlux() {
            super(WebApplicationType.REACTIVE);
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
    abstract static class Answers {

        final WebApplicationType web;
        App app;

        Answers(WebApplicationType web) {
            this.web = web;
        }

        @BeforeAll
        void start() {
            app = App.start(web, Seats.class);
            app.rival().makeBusy(KEY);
        }

        @AfterAll
        void stop() {
            app.close();
        }

        @ParameterizedTest
        @ValueSource(strings = {"/plain", "/future", "/mono", "/joined", "/deadlock"})
        void aBusyKeyOrADeadlockIsAConflictThatMayBeRetried(String path) {
            HttpResponse<String> answer = app.get(path);

            assertProblem(answer, 409);
            assertThat(answer.headers().allValues("Retry-After")).containsExactly("1");
            assertThat(answer.headers().allValues("Access-Control-Allow-Origin"))
                    .containsExactly("*");
        }

        @Test
        void aSecondRequestWithinHoldAtLeastIsAConflict() {
            assertThat(app.get("/once").body()).isEqualTo("sent");
            assertProblem(app.get("/once"), 409);
        }

        @Test
        void aLostLockIsUnavailableAndInvitesNoRetry() {
            HttpResponse<String> answer = app.get("/lost");

            assertProblem(answer, 503);
            assertThat(answer.headers().allValues("Retry-After")).isEmpty();
        }

        @Test
        @Order(Integer.MAX_VALUE) // Closing any application stops the event loops that all of them share.
        void noZooKeeperIsUnavailableAndMayBeRetried() {
            try (App alone = App.start(
                    web,
                    Seats.class,
                    "zk.embedded.enabled=false",
                    "zk.connect-string=127.0.0.1:" + Loopback.freePort(),
                    "zk.connection-timeout=100ms",
                    "zk.fail-fast=false")) {
                HttpResponse<String> answer = alone.get("/plain");

                assertProblem(answer, 503);
                assertThat(answer.headers().allValues("Retry-After")).containsExactly("1");
            }
        }

        @Test
        void theApplicationsOwnAnswerStands() {
            assertThat(app.get("/handled").statusCode()).isEqualTo(429);
            assertThat(app.get("/translated").statusCode()).isEqualTo(423);
            assertThat(app.get("/broken").statusCode()).isEqualTo(500);
        }

        static void assertProblem(HttpResponse<String> answer, int status) {
            assertThat(answer.statusCode()).isEqualTo(status);
            assertThat(answer.headers().allValues("Content-Type")).containsExactly("application/problem+json");
            assertThat(JsonPath.<Integer>read(answer.body(), "$.status")).isEqualTo(status);
            assertThat(JsonPath.<String>read(answer.body(), "$.detail")).isNotBlank();
            assertThat(answer.body()).doesNotContain("secret", "127.0.0.1", "ZkLockTester");
        }
    }

    @RestController
    @CrossOrigin
    @Import(Handling.class)
    static class Seats {

        final DistributedLockTemplate locks;
        final ZkLockTester operator;

        Seats(DistributedLockTemplate locks, ZkLockTester operator) {
            this.locks = locks;
            this.operator = operator;
        }

        @GetMapping("/plain")
        @ZkLock(key = KEY, waitFor = "0")
        String plain() {
            return "sold";
        }

        @GetMapping("/future")
        @ZkLock(key = KEY, waitFor = "0")
        CompletableFuture<String> future() {
            return CompletableFuture.completedFuture("sold");
        }

        @GetMapping("/mono")
        @ZkLock(key = KEY, waitFor = "0")
        Mono<String> mono() {
            return Mono.just("sold");
        }

        @GetMapping("/joined")
        void joined() {
            locks.acquireAsync(KEY, Duration.ZERO).join().close();
        }

        @GetMapping("/deadlock")
        @ZkLock(key = "secret-list", mode = LockMode.READ)
        void deadlock() {
            locks.acquire(LockRequest.of("secret-list").mode(LockMode.WRITE)).close();
        }

        @GetMapping("/once")
        @ZkLock(key = "secret-form", holdAtLeast = "1h")
        String once() {
            return "sent";
        }

        @GetMapping("/lost")
        @ZkLock("secret-lost")
        void lost() {
            operator.loseHold("secret-lost");
        }

        @GetMapping("/translated")
        void translated() {
            try {
                locks.acquire(KEY, Duration.ZERO).close();
            } catch (LockTimeoutException busy) {
                throw new ResponseStatusException(HttpStatus.LOCKED, null, busy);
            }
        }

        @GetMapping("/broken")
        @ZkLock("secret-broken")
        void broken() {
            throw new IllegalStateException("a bug");
        }
    }

    @RestController
    static class Handling {

        @GetMapping("/handled")
        @ZkLock(key = KEY, waitFor = "0")
        void handled() {}

        @ExceptionHandler(LockTimeoutException.class)
        @ResponseStatus(HttpStatus.TOO_MANY_REQUESTS)
        void busy() {}
    }
}
