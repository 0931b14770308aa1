package io.github.zklock.scenarios.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.zklock.DistributedLockTemplate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;

@SmallApplication
class KotlinCallsTest {

    @Autowired
    GenericApplicationContext context;

    @Test
    void everyWayToCallThroughThisLocks() {
        assertThat(context.getBean(KotlinShop.class).buyInEveryWay())
                .containsExactly("product-1", "product-2", "product-3", "product-4", "product-5", "product-6");
    }

    @Test
    void theConstructorGetsItsArgumentsAndItsDefaults() {
        KotlinShop shop = context.getBean(KotlinShop.class);

        assertThat(shop.getEnvironment()).isSameAs(context.getEnvironment());
        assertThat(shop.getClock()).isEqualTo(java.time.Clock.systemUTC());
    }

    @Test
    void aSequenceIsReadUnderTheLock() {
        assertThat(context.getBean(KotlinShop.class).browse().iterator())
                .toIterable()
                .containsExactly("catalog");
    }

    @ParameterizedTest
    @ValueSource(classes = {WithADefault.class, InACoroutine.class, InALambda.class, ByReference.class})
    void anObjectThatSpringDidNotCreateIsRefused(Class<?> type) {
        assertThatThrownBy(() -> supplied(type))
                .rootCause()
                .hasMessageContainingAll("Till.buy(long, int)", "@Component");
    }

    @Test
    void suchAnObjectMayStillCallUnderTheSameKey() {
        assertThat(supplied(UnderTheSameKey.class).checkout(7)).isEqualTo("product-7 product-7");
    }

    @Test
    void coroutinesOfOneThreadAreToldToSuspendForTheLock() {
        Coroutines coroutines = new Coroutines(context.getBean(DistributedLockTemplate.class));

        assertThatThrownBy(coroutines::blocking).hasMessageContainingAll("acquireAsync", "await()");
    }

    @Test
    void coroutinesThatSuspendForTheLockGoOneAtATime() {
        assertThat(new Coroutines(context.getBean(DistributedLockTemplate.class)).suspending())
                .containsExactly(1, 1, 1, 1, 1);
    }

    private <T> T supplied(Class<T> type) {
        context.registerBean(type, () -> BeanUtils.instantiateClass(type));
        return context.getBean(type);
    }

    @Configuration
    @Import(KotlinShop.class)
    static class Application {}
}
