package io.github.zklock.scenarios.advice;

import io.github.zklock.autoconfigure.ZkLockAutoConfiguration;
import io.github.zklock.test.EmbeddedZooKeeper;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.ConfigDataApplicationContextInitializer;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** Starts the test's nested configuration with locks and no other auto-configuration, which keeps it quick. */
@Retention(RetentionPolicy.RUNTIME)
@SpringJUnitConfig(initializers = ConfigDataApplicationContextInitializer.class)
@ImportAutoConfiguration({AopAutoConfiguration.class, ZkLockAutoConfiguration.class})
@EmbeddedZooKeeper
public @interface SmallApplication {}
