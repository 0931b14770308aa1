package io.github.zklock.web;

import io.github.zklock.testbed.Loopback;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Web applications in this JVM. */
public final class Applications {

    /** The tests' class path has Spring Security, which would put every application behind a login. */
    public static final String NO_LOGIN = "spring.autoconfigure.exclude="
            + String.join(
                    ",",
                    "org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration",
                    "org.springframework.boot.autoconfigure.security.reactive.ReactiveSecurityAutoConfiguration",
                    "org.springframework.boot.actuate.autoconfigure.security.servlet"
                            + ".ManagementWebSecurityAutoConfiguration",
                    "org.springframework.boot.actuate.autoconfigure.security.reactive"
                            + ".ReactiveManagementWebSecurityAutoConfiguration");

    private Applications() {}

    /** An application with the starter and Actuator, and nothing of the shop. */
    static SpringApplicationBuilder plain() {
        return new SpringApplicationBuilder(Plain.class)
                .properties(
                        "spring.config.name=none",
                        "server.address=" + Loopback.HOST,
                        "server.port=0",
                        "server.shutdown=immediate",
                        "management.endpoints.web.exposure.include=health,zklocks");
    }

    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    static class Plain {}
}
