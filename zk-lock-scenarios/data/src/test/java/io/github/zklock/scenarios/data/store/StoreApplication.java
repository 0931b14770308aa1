package io.github.zklock.scenarios.data.store;

import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** A store with Spring Boot's defaults, open-in-view among them, that reaches one database in several ways. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableCaching
public class StoreApplication {

    @Bean(defaultCandidate = false)
    ConcurrentMapCacheManager simpleCaches() {
        return new ConcurrentMapCacheManager();
    }

    @Bean(defaultCandidate = false)
    JdbcTransactionManager jdbcTransactions(DataSource dataSource) {
        return new JdbcTransactionManager(dataSource);
    }
}
