package io.github.zklock.template.fresh.cache;

import jakarta.persistence.CacheRetrieveMode;
import jakarta.persistence.EntityManager;
import java.util.function.Consumer;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/**
 * Has the sessions that work under a lock read from the database, not from the second-level or the query cache. They
 * still update both. Emptying the caches at each grant would cost all other callers, and lose a race with them.
 */
public final class HibernateCaches implements BeanPostProcessor {

    /** Spring has a setter for it, and no getter. */
    public static final String INITIALIZER = "entityManagerInitializer";

    /** For the rest of the session's life. */
    public static void passOver(EntityManager session) {
        session.setProperty("jakarta.persistence.cache.retrieveMode", CacheRetrieveMode.BYPASS);
    }

    @Override
    @SuppressWarnings("unchecked")
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof AbstractEntityManagerFactoryBean factory) {
            Consumer<EntityManager> own =
                    (Consumer<EntityManager>) new DirectFieldAccessor(factory).getPropertyValue(INITIALIZER);
            Consumer<EntityManager> ours = session -> {
                if (FreshScope.current() != null) {
                    passOver(session);
                }
            };
            factory.setEntityManagerInitializer(own == null ? ours : own.andThen(ours));
        }
        return bean;
    }
}
