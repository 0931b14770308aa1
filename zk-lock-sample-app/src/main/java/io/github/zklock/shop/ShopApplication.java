package io.github.zklock.shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Starts a shop. The first instance also hosts ZooKeeper and the database for the others. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(ShopProperties.class)
@EnableScheduling
public class ShopApplication {

    static {
        // H2's server listens on every interface otherwise, and H2 reads this only once.
        System.setProperty("h2.bindAddress", "127.0.0.1");
    }

    public static void main(String[] args) {
        SpringApplication.run(ShopApplication.class, args);
    }
}
