package io.github.zklock.scenarios.advice

import io.github.zklock.HeldLock
import io.github.zklock.LockTimeoutException
import io.github.zklock.OnBusy
import io.github.zklock.ZkLock
import io.github.zklock.test.ZkLockTester
import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.springframework.beans.factory.annotation.Autowired
import org.springframework.beans.factory.support.RootBeanDefinition
import org.springframework.context.annotation.Configuration
import org.springframework.context.annotation.Import
import org.springframework.context.support.GenericApplicationContext
import org.springframework.stereotype.Service

@JvmInline
value class OrderId(val value: Long)

@JvmInline
value class Sku(val code: String)

@JvmInline
value class Gift(val sku: Sku)

data class Command(val id: OrderId, val gift: Gift?, val lines: List<Command> = listOf())

private fun keys() = HeldLock.current().keys().joinToString(" ")

@SmallApplication
class KotlinTypesTest @Autowired constructor(
    val orders: Orders,
    val tester: ZkLockTester,
    val context: GenericApplicationContext,
) {
    private val command = Command(OrderId(7), Gift(Sku("a")), listOf(Command(OrderId(8), null)))

    @Test
    fun aValueClassInAKeyIsItsValue() {
        assertThat(orders.byParameter(OrderId(7), OrderId(8), Sku("a"))).isEqualTo("7-8-a")
        assertThat(orders.byItsProperty(OrderId(7), Gift(Sku("a")))).isEqualTo("7-8-a-A")
        assertThat(orders.byPath(command)).isEqualTo("7-7-a-7-8")
        assertThat(orders.byList(listOf(Sku("b"), Sku("a")))).isEqualTo("sku-a sku-b")
    }

    @Test
    fun aMissingValueIsRefused() {
        assertThatThrownBy { orders.byPath(command.copy(gift = null)) }
            .isInstanceOf(IllegalArgumentException::class.java)
            .hasMessageContainingAll("Orders.byPath(Command)", "#command.gift", "is null")
    }

    @Test
    fun aSuspendingFunctionReturnsAValueClassWhetherOrNotAnythingSuspended() = onOneThread {
        for (locked in listOf(true, false)) {
            for (suspends in listOf(true, false)) {
                assertThat(orders.sku(Sku("a"), locked, suspends).code).isEqualTo("a")
                assertThat(orders.skuThroughThis(locked, suspends)).isEqualTo("a")
            }
        }
        assertThat(orders.next(OrderId(7)).value).isEqualTo(8)
        assertThat(orders.outcome(null).getOrThrow()).isNull()
        assertThat(orders.outcome(IllegalStateException("sold out")).exceptionOrNull()).hasMessage("sold out")
    }

    @Test
    fun aFallbackTakesAndReturnsValueClasses() = onOneThread {
        tester.makeBusy("order-7")

        assertThat(orders.pick(OrderId(7)).code).isEqualTo("none for 7")
        assertThat(orders.pickLater(OrderId(7)).code).isEqualTo("none for 7")
        assertThat(orders.find(OrderId(7))?.value).isEqualTo(-7)
    }

    @Test
    fun skippingANonNullResultIsRefused() {
        for (type in listOf(Skips::class, SkipsSuspending::class, SkipsInAFuture::class)) {
            assertRefused(type.java, "non-null", "Add \"?\"")
        }
    }

    @Test
    fun whatCannotBeWaitedForIsRefused() {
        assertRefused(ReturnsDeferred::class.java, "Deferred", "would go on after the lock")
        assertRefused(FallsBackSuspending::class.java, "suspends", "Make both suspend")
    }

    private fun assertRefused(type: Class<*>, vararg words: String) {
        context.registerBeanDefinition("refused", RootBeanDefinition(type))
        try {
            assertThatThrownBy { context.getBean("refused") }.hasStackTraceContaining(words[0]).hasStackTraceContaining(words[1])
        } finally {
            context.removeBeanDefinition("refused")
        }
    }

    open class Skips {
        @ZkLock(onBusy = OnBusy.SKIP)
        open fun run() = "ran"
    }

    open class SkipsSuspending {
        @ZkLock(onBusy = OnBusy.SKIP)
        open suspend fun run() = 1
    }

    open class SkipsInAFuture {
        @ZkLock(onBusy = OnBusy.SKIP)
        open fun run(): CompletableFuture<String> = CompletableFuture.completedFuture("ran")
    }

    open class ReturnsDeferred {
        @ZkLock
        open suspend fun run(): Deferred<String> = CompletableDeferred()
    }

    open class FallsBackSuspending {
        @ZkLock(fallback = "later")
        open fun run() = "ran"

        open suspend fun later() = "later"
    }

    @Service
    class Orders {
        @ZkLock("#<id>-#<other>-#<sku>")
        fun byParameter(id: OrderId, other: OrderId?, sku: Sku) = keys()

        @ZkLock("#<id.value>-#{#id.value + 1}-#<gift.sku>-#{#gift.sku.code.toUpperCase()}")
        fun byItsProperty(id: OrderId, gift: Gift) = keys()

        @ZkLock("#<command.id>-#<command.id.value>-#<command.gift>-#{#command.id.value}-#{#command.lines.![id]}")
        fun byPath(command: Command) = keys()

        @ZkLock("sku-#<skus>")
        fun byList(skus: List<Sku>) = keys()

        @ZkLock(key = "sku-#<sku>", condition = "#locked")
        suspend fun sku(sku: Sku, locked: Boolean, suspends: Boolean): Sku {
            if (suspends) yield()
            return sku
        }

        suspend fun skuThroughThis(locked: Boolean, suspends: Boolean) = sku(Sku("a"), locked, suspends).code

        @ZkLock("order-#<id>")
        suspend fun next(id: OrderId) = OrderId(id.value + 1)

        @ZkLock
        suspend fun outcome(failure: Exception?): Result<String?> =
            if (failure == null) Result.success(null) else Result.failure(failure)

        @ZkLock(key = "order-#<id>", waitFor = "0", fallback = "none")
        fun pick(id: OrderId) = Sku("a")

        @ZkLock(key = "order-#<id>", waitFor = "0", fallback = "none")
        suspend fun pickLater(id: OrderId) = Sku("a")

        fun none(id: OrderId, busy: LockTimeoutException) = Sku("none for ${id.value}")

        @ZkLock(key = "order-#<id>", waitFor = "0", fallback = "negated")
        fun find(id: OrderId): OrderId? = id

        internal fun negated(id: OrderId) = OrderId(-id.value)

        @ZkLock(onBusy = OnBusy.SKIP)
        suspend fun maySkip() = Unit
    }

    @Configuration
    @Import(Orders::class)
    class Application
}
