package io.github.zklock.actuate.dashboard;

import static org.springframework.web.context.request.RequestAttributes.SCOPE_REQUEST;

import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Finds the token where Spring Security leaves it, on either web stack. An operation is not given its request. */
@Configuration(proxyBeanMethods = false)
public final class CsrfTokensConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.security.web.csrf.CsrfToken")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Servlets {

        @Bean
        CsrfTokens zkLockCsrfTokens() {
            return () -> {
                RequestAttributes request = RequestContextHolder.getRequestAttributes();
                return request != null
                                && request.getAttribute(CsrfToken.class.getName(), SCOPE_REQUEST)
                                        instanceof CsrfToken token
                        ? Map.of(token.getHeaderName(), token.getToken())
                        : Map.of();
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.security.web.server.csrf.CsrfToken")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class WebFlux {

        @Bean
        CsrfTokens zkLockCsrfTokens() {
            String attribute = org.springframework.security.web.server.csrf.CsrfToken.class.getName();
            return () -> Mono.deferContextual(context -> context.<ServerWebExchange>getOrEmpty(ServerWebExchange.class)
                            .map(exchange ->
                                    exchange.<Mono<org.springframework.security.web.server.csrf.CsrfToken>>getAttribute(
                                            attribute))
                            .orElseGet(Mono::empty))
                    .map(token -> Map.of(token.getHeaderName(), token.getToken()))
                    .defaultIfEmpty(Map.of());
        }
    }
}
