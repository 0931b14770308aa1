package io.github.zklock.faults;

import io.github.zklock.autoconfigure.ZkLockAutoConfiguration;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** A Spring Boot application with zk-lock and nothing else from the test class path, so that it starts quickly. */
@ImportAutoConfiguration({AopAutoConfiguration.class, ZkLockAutoConfiguration.class})
public class SmallApplication {

    public static SpringApplicationBuilder with(Class<?>... beans) {
        return new SpringApplicationBuilder(SmallApplication.class)
                .sources(beans)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF);
    }
}
