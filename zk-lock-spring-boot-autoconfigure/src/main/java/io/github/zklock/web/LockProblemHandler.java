package io.github.zklock.web;

import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Answers a WebFlux request that a lock failed. */
final class LockProblemHandler implements WebExceptionHandler, Ordered {

    /** That of Spring Boot's handler. Of equals the application's comes first, then this, then Spring Boot's. */
    @Override
    public int getOrder() {
        return -1;
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
        ServerHttpResponse response = exchange.getResponse();
        LockProblem problem = response.isCommitted() ? null : LockProblem.claim(failure);
        if (problem == null) {
            return Mono.error(failure);
        }
        response.setStatusCode(problem.status);
        problem.describeIn(response.getHeaders());
        return response.writeWith(Mono.just(response.bufferFactory().wrap(problem.body())));
    }
}
