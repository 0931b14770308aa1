package io.github.zklock.web;

import io.github.zklock.LockDeadlockException;
import io.github.zklock.LockException;
import io.github.zklock.LockLostException;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.ReservationEndedException;
import io.github.zklock.StaleReadException;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;

/** The answer to a request that a lock failed. Its text is fixed, so that no key, host or holder reaches a client. */
enum LockProblem {
    BUSY(HttpStatus.CONFLICT, true, "Another request is working on the same resource."),
    ENDED(HttpStatus.CONFLICT, false, "The reservation has run out or was released."),
    UNAVAILABLE(HttpStatus.SERVICE_UNAVAILABLE, true, "The resource cannot be locked at the moment."),
    LOST(HttpStatus.SERVICE_UNAVAILABLE, false, "The request was cut short. Check its outcome before you repeat it.");

    private static final Logger log = LoggerFactory.getLogger(LockProblem.class);

    /** Exceptions that only carry their cause. One of the application's own is its decision, and is left alone. */
    private static final Set<String> WRAPPERS = Set.of(
            "jakarta.servlet.ServletException",
            "java.lang.reflect.UndeclaredThrowableException",
            "java.util.concurrent.CompletionException",
            "java.util.concurrent.ExecutionException");

    final HttpStatus status;

    private final boolean safeToRetry;
    private final String json;

    LockProblem(HttpStatus status, boolean safeToRetry, String detail) {
        this.status = status;
        this.safeToRetry = safeToRetry;
        this.json = "{\"type\":\"about:blank\",\"title\":\"" + status.getReasonPhrase() + "\",\"status\":"
                + status.value() + ",\"detail\":\"" + detail + "\"}";
    }

    /** The answer to {@code failure}, which is logged because nobody else will; {@code null} if it is not ours. */
    static @Nullable LockProblem claim(Throwable failure) {
        Throwable cause = failure;
        while (WRAPPERS.contains(cause.getClass().getName()) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (!(cause instanceof LockException)) {
            return null;
        }
        if (cause instanceof LockTimeoutException || cause instanceof ReservationEndedException) {
            log.debug("Answering 409: {}", cause.getMessage());
            return cause instanceof LockTimeoutException ? BUSY : ENDED;
        }
        LockProblem problem = cause instanceof LockDeadlockException || cause instanceof StaleReadException
                ? BUSY
                : cause instanceof LockLostException ? LOST : UNAVAILABLE;
        log.warn("Answering {}: {}", problem.status.value(), cause.getMessage());
        return problem;
    }

    /** Turns the headers that the response has so far into this answer's. */
    void describeIn(HttpHeaders headers) {
        headers.clearContentHeaders();
        headers.setContentType(MediaType.APPLICATION_PROBLEM_JSON);
        if (safeToRetry) {
            headers.set(HttpHeaders.RETRY_AFTER, "1");
        }
    }

    /** A {@code ProblemDetail}, written here so that it needs no JSON library. */
    byte[] body() {
        return json.getBytes(StandardCharsets.UTF_8);
    }
}
