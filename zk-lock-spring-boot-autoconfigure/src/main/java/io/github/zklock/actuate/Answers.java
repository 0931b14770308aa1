package io.github.zklock.actuate;

import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.util.MimeTypeUtils;

/** The endpoint's JSON answers. Their type is fixed, so that no {@code Accept} header has users' text served as a page. */
final class Answers {

    record Message(String message) implements OperationResponseBody {}

    private Answers() {}

    static WebEndpointResponse<Object> json(Object body) {
        return new WebEndpointResponse<>(body, 200, MimeTypeUtils.APPLICATION_JSON);
    }

    static WebEndpointResponse<Object> message(int status, String message) {
        return new WebEndpointResponse<>(new Message(message), status, MimeTypeUtils.APPLICATION_JSON);
    }
}
