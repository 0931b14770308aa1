package io.github.zklock.scenarios.advice

import io.github.zklock.HeldLock
import io.github.zklock.ZkLock
import java.time.Clock
import java.util.concurrent.CompletableFuture
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.springframework.core.env.Environment
import org.springframework.stereotype.Service
import org.springframework.transaction.support.TransactionOperations

private val tx = TransactionOperations.withoutTransaction()

private fun heldKey() = runCatching { HeldLock.current().key() }.getOrDefault("unlocked")

/** Nothing provides a Clock, so the constructor must fall back on its default. */
@Service
class KotlinShop(val environment: Environment, val clock: Clock = Clock.systemUTC()) {

    @ZkLock("product-#<id>")
    fun buy(id: Long, quantity: Int = 1) = heldKey()

    @ZkLock("product-#<id>")
    fun buyOne(id: Long) = heldKey()

    @ZkLock("catalog")
    fun browse() = sequence { yield(heldKey()) }

    fun buyInEveryWay() = listOf(
        buy(1),
        runBlocking { buy(2, 1) },
        runBlocking { withContext(Dispatchers.IO) { buy(3, 1) } },
        CompletableFuture.supplyAsync { buy(4, 1) }.join(),
        tx.execute { buy(5, 1) },
        sequenceOf(6L).map(::buyOne).single(),
    )
}

open class Till {
    @ZkLock("product-#<id>")
    open fun buy(id: Long, quantity: Int = 1) = heldKey()
}

open class WithADefault : Till() {
    open fun checkout() = buy(1)
}

open class InACoroutine : Till() {
    open fun checkout() = runBlocking { withContext(Dispatchers.IO) { buy(1, 1) } }
}

open class InALambda : Till() {
    open fun checkout(): String = CompletableFuture.supplyAsync { buy(1, 1) }.join()
}

open class ByReference : Till() {
    open fun checkout(): (Long, Int) -> String = ::buy
}

open class UnderTheSameKey : Till() {
    @ZkLock("product-#<id>")
    open fun checkout(id: Long) = buy(id) + " " + tx.execute { buy(id, 2) }
}
