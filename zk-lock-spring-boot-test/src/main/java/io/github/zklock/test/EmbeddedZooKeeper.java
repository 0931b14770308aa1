package io.github.zklock.test;

import io.github.zklock.autoconfigure.ZkLockAutoConfiguration;
import io.github.zklock.web.ZkLockWebAutoConfiguration;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.TestPropertySource;

/**
 * Gives a {@code @SpringBootTest}, or a slice such as {@code @DataJpaTest}, a real ZooKeeper server on a free loopback
 * port, in place of the configured one, and a {@link ZkLockTester} bean. The server lives as long as the test's
 * application context.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Import(ZkLockTester.class)
@ImportAutoConfiguration({AopAutoConfiguration.class, ZkLockAutoConfiguration.class, ZkLockWebAutoConfiguration.class})
@TestPropertySource(
        properties = {
            "zk.enabled=true",
            "zk.embedded.enabled=true",
            "zk.embedded.port=0",
            "zk.connect-string=",
            "zk.ssl.bundle=",
            "zk.auth.username=",
            "zk.auth.password="
        })
public @interface EmbeddedZooKeeper {}
