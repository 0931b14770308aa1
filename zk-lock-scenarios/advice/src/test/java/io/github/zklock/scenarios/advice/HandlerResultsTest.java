package io.github.zklock.scenarios.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.asyncDispatch;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;

import io.github.zklock.HeldLock;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.ZkLock;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

@SmallApplication
@Timeout(60)
class HandlerResultsTest {

    @Autowired
    ApplicationContext context;

    MockMvc http;

    @BeforeEach
    void serve() {
        http = MockMvcBuilders.standaloneSetup(context.getBean(Handlers.class)).build();
    }

    @Test
    void aCallableRunsUnderTheHandlersLock() throws Exception {
        assertThat(later("/callable").getContentAsString()).isEqualTo("export");
    }

    @Test
    void aStreamingBodyIsWrittenUnderTheHandlersLock() throws Exception {
        assertThat(later("/stream").getContentAsString()).isEqualTo("export");

        MockHttpServletResponse download = later("/download");
        assertThat(download.getContentAsString()).isEqualTo("export");
        assertThat(download.getStatus()).isEqualTo(202);
        assertThat(download.getHeader("Content-Disposition")).isEqualTo("attachment");
    }

    @Test
    void aTaskThatCannotBeGivenTheLockIsRefused() {
        assertThatThrownBy(() -> context.getAutowireCapableBeanFactory().createBean(WithATimeout.class))
                .rootCause()
                .hasMessageContainingAll("WebAsyncTask", "Callable");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/submit", "/receipt", "/optional"})
    void aSecondRequestWithinTheMinimumHoldIsNotAnsweredAsIfItHadRun(String path) throws Exception {
        assertThat(http.perform(get(path)).andReturn().getResponse().getStatus())
                .isEqualTo(200);

        assertThatThrownBy(() -> http.perform(get(path))).hasCauseInstanceOf(LockTimeoutException.class);
    }

    private MockHttpServletResponse later(String path) throws Exception {
        return http.perform(asyncDispatch(http.perform(get(path)).andReturn()))
                .andReturn()
                .getResponse();
    }

    @RestController
    static class Handlers {
        @GetMapping("/callable")
        @ZkLock("export")
        Callable<String> callable() {
            return () -> HeldLock.current().key();
        }

        @GetMapping("/stream")
        @ZkLock("export")
        StreamingResponseBody stream() {
            return out -> out.write(HeldLock.current().key().getBytes(StandardCharsets.UTF_8));
        }

        @GetMapping("/download")
        @ZkLock("export")
        ResponseEntity<StreamingResponseBody> download() {
            return ResponseEntity.accepted()
                    .header("Content-Disposition", "attachment")
                    .body(out -> out.write(HeldLock.current().key().getBytes(StandardCharsets.UTF_8)));
        }

        @GetMapping("/submit")
        @ZkLock(holdAtLeast = "1h")
        void submit() {}

        @GetMapping("/receipt")
        @ZkLock(holdAtLeast = "1h")
        String receipt() {
            return "paid";
        }

        @GetMapping("/optional")
        @ZkLock(holdAtLeast = "1h")
        Optional<String> optional() {
            return Optional.of("paid");
        }
    }

    static class WithATimeout {
        @ZkLock
        WebAsyncTask<String> export() {
            return new WebAsyncTask<>(1000, () -> "done");
        }
    }

    @Configuration
    @Import(Handlers.class)
    static class Application {}
}
