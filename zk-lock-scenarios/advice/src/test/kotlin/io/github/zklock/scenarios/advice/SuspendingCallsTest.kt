package io.github.zklock.scenarios.advice

import io.github.zklock.DistributedLockTemplate
import io.github.zklock.HeldLock
import io.github.zklock.LockLostException
import io.github.zklock.LockTimeoutException
import io.github.zklock.OnBusy
import io.github.zklock.ZkLock
import io.github.zklock.test.ZkLockTester
import java.io.IOException
import java.util.concurrent.CompletableFuture
import java.util.concurrent.atomic.AtomicInteger
import kotlinx.coroutines.*
import kotlinx.coroutines.flow.*
import kotlinx.coroutines.future.await
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.reactor.mono
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.EnumSource
import org.springframework.beans.factory.annotation.Autowired
import org.springframework.context.annotation.Bean
import org.springframework.context.annotation.Configuration
import org.springframework.context.annotation.Import
import org.springframework.stereotype.Service

@SmallApplication
class SuspendingCallsTest @Autowired constructor(
    val seats: Seats,
    val made: MadeByHand,
    val advised: AdvisedOnly,
    val locks: DistributedLockTemplate,
    val tester: ZkLockTester,
) {
    enum class Way { PROXY, THIS, BEAN_METHOD, FLOW, FLOW_THROUGH_THIS, SUSPENDING_FLOW }

    private suspend fun <T> locked(way: Way, work: suspend () -> T): T = when (way) {
        Way.PROXY -> seats.book(1, work)
        Way.THIS -> seats.bookThroughThis(work)
        Way.BEAN_METHOD -> made.book(work)
        Way.FLOW -> seats.watch(work).single()
        Way.FLOW_THROUGH_THIS -> seats.watchThroughThis(work).single()
        Way.SUSPENDING_FLOW -> seats.prepare(work).single()
    }

    @ParameterizedTest
    @EnumSource
    fun coroutinesOfOneThreadGoOneAtATime(way: Way) = onOneThread {
        val crowd = Crowd()

        assertThat(List(10) { async { locked(way, crowd::visit) } }.awaitAll()).containsOnly(1)
    }

    @ParameterizedTest
    @EnumSource
    fun theBodyKeepsItsCallersContextAndFindsItsHoldAfterSuspending(way: Way) = onOneThread {
        val caller = Thread.currentThread()

        val seen = withContext(CoroutineName("buyer")) {
            locked(way) {
                delay(1)
                listOf(
                    Thread.currentThread(),
                    currentCoroutineContext()[CoroutineName]?.name,
                    HeldLock.current().key(),
                    withContext(Dispatchers.IO) { HeldLock.current().key() },
                )
            }
        }

        assertThat(seen).containsExactly(caller, "buyer", "seat-1", "seat-1")
        assertThat(failureOf { HeldLock.current() }).isInstanceOf(IllegalStateException::class.java)
    }

    @ParameterizedTest
    @EnumSource
    fun aFailureReachesTheCallerAndFreesTheKey(way: Way) = onOneThread {
        assertThat(failureOf { locked<Unit>(way) { throw IOException("no card") } }).isInstanceOf(IOException::class.java)
        assertThat(locks.becomesFree("seat-1")).isTrue()
    }

    @ParameterizedTest
    @EnumSource
    fun callsInsideReenterAndTakeTurns(way: Way) = onOneThread {
        val crowd = Crowd()

        val inside = locked(way) {
            coroutineScope { Way.entries.map { async(Dispatchers.IO) { locked(it, crowd::visit) } }.awaitAll() }
        }

        assertThat(inside).containsOnly(1)
    }

    @Test
    fun blockingCallsFuturesAndPublishersInsideReenterAndTakeTurns() = onOneThread {
        val crowd = Crowd()

        val inside = seats.book(1) {
            coroutineScope {
                val blocking = List(4) { async(Dispatchers.IO) { seats.print { seats.print(crowd::stay) } } }
                (blocking + async { seats.mail(crowd::stay).await() } + async { seats.text(crowd::visit).awaitSingle() })
                    .awaitAll()
            }
        }

        assertThat(inside).containsOnly(1)
    }

    @ParameterizedTest
    @EnumSource
    fun aCancelledCoroutineKeepsItsKeyUntilItsChildrenHaveEnded(way: Way) = onOneThread {
        val child = SlowToStop()
        val hold = CompletableDeferred<HeldLock>()
        val call = launch {
            locked(way) {
                hold.complete(HeldLock.current())
                coroutineScope { launch(Dispatchers.IO) { child.run() } }
            }
        }
        child.started.await()

        call.cancel()

        child.cleaning.await()
        assertThat(hold.await().isHeld).isTrue()
        assertTakenUntilTheEndOf(child)
    }

    @Test
    fun theKeyOutlastsACancelledCallThatSpringCutOffFromItsCaller() = onOneThread {
        val inner = SlowToStop()
        val call = launch {
            seats.book(1) {
                coroutineScope {
                    val step = launch { advised.run { inner.run() } }
                    inner.started.await()
                    step.cancel()
                }
            }
        }

        inner.cleaning.await()
        assertTakenUntilTheEndOf(inner)
        call.join()
    }

    @Test
    fun theKeyOutlastsACancelledCallUnderAnotherKey() = onOneThread {
        val inner = SlowToStop()
        val call = launch { seats.book(1) { seats.book(2) { inner.run() } } }
        inner.started.await()

        call.cancel()

        inner.cleaning.await()
        assertTakenUntilTheEndOf(inner)
    }

    @Test
    fun workLaunchedInAnotherScopeDoesNotKeepTheKey() = onOneThread {
        val elsewhere = Job()

        seats.book<Unit>(1) {
            CoroutineScope(currentCoroutineContext() + elsewhere).launch { awaitCancellation() }
            yield()
        }

        assertThat(locks.becomesFree("seat-1")).isTrue()
        elsewhere.cancel()
    }

    @Test
    fun aCancelledWaiterNeverRuns() = onOneThread {
        val runs = AtomicInteger()
        tester.makeBusy("seat-1")

        assertThat(withTimeoutOrNull(50) { seats.book(1) { runs.incrementAndGet() } }).isNull()

        tester.free("seat-1")
        assertThat(seats.book(1) { runs.get() }).isZero()
    }

    @ParameterizedTest
    @EnumSource(names = ["PROXY", "FLOW"])
    fun aLostLockCancelsTheCoroutine(way: Way) = onOneThread {
        val work = SlowToStop().apply { mayEnd.complete(Unit) }
        val call = async { failureOf { locked<Unit>(way) { work.run() } } }
        work.started.await()

        tester.loseHold("seat-1")

        assertThat(call.await()).isInstanceOf(LockLostException::class.java)
        assertThat(work.cleaning.isCompleted).isTrue()
    }

    @Test
    fun aBusyKeyThrowsSkipsOrFallsBack() = onOneThread {
        tester.makeBusy("seat-1")

        assertThat(failureOf { seats.attempt() }).isInstanceOf(LockTimeoutException::class.java)
        assertThat(seats.peek(1)).isNull()
        assertThat(seats.skipped().toList()).isEmpty()
        assertThat(seats.everyFallback()).containsExactly("later 1 seat-1", "later", "later")
        assertThat(listOf(seats.hold(1), seats.holdPlainly(), seats.updates().single()))
            .containsExactly("later 1 seat-1", "later", "later")
    }

    @Test
    fun aFalseConditionRunsTheFunctionWithNoLockAndKeepsANullArgument() = onOneThread {
        assertThat(seats.redeem(null)).isEqualTo("null unlocked")
        assertThat(seats.redeem()).isEqualTo("free coupon-free")
    }

    private suspend fun assertTakenUntilTheEndOf(work: SlowToStop) {
        try {
            assertThat(locks.isFree("seat-1")).isFalse()
        } finally {
            work.mayEnd.complete(Unit)
        }
        assertThat(locks.becomesFree("seat-1")).isTrue()
    }

    /** Each visit gives how many were inside when it left. */
    class Crowd {
        private val inside = AtomicInteger()

        suspend fun visit(): Int {
            inside.incrementAndGet()
            delay(5)
            return inside.getAndDecrement()
        }

        fun stay() = runBlocking { visit() }
    }

    @Service
    class Seats {
        @ZkLock("seat-#<id>")
        suspend fun <T> book(id: Long, work: suspend () -> T): T = work()

        suspend fun <T> bookThroughThis(work: suspend () -> T): T = book(1, work)

        @ZkLock("seat-1")
        fun <T> watch(work: suspend () -> T): Flow<T> = flow { emit(work()) }

        fun <T> watchThroughThis(work: suspend () -> T) = watch(work)

        @ZkLock("seat-1")
        suspend fun <T> prepare(work: suspend () -> T): Flow<T> {
            yield()
            return flow { emit(work()) }
        }

        @ZkLock("seat-1")
        fun print(work: () -> Int) = work()

        @ZkLock("seat-1")
        fun mail(work: () -> Int): CompletableFuture<Int> = CompletableFuture.supplyAsync(work)

        @ZkLock("seat-1")
        fun text(work: suspend () -> Int) = mono { work() }

        @ZkLock(key = "seat-1", waitFor = "0")
        suspend fun attempt() = Unit

        @ZkLock(key = "seat-#<id>", waitFor = "0", onBusy = OnBusy.SKIP)
        suspend fun peek(id: Long): String? = "seen"

        @ZkLock(key = "seat-1", waitFor = "0", onBusy = OnBusy.SKIP)
        fun skipped() = flowOf("seen")

        @ZkLock(key = "seat-#<id>", waitFor = "0", fallback = "tooBusy")
        suspend fun hold(id: Long) = "held"

        private suspend fun tooBusy(id: Long, busy: LockTimeoutException): String {
            delay(1)
            return "later $id ${busy.key()}"
        }

        @ZkLock(key = "seat-1", waitFor = "0", fallback = "later")
        suspend fun holdPlainly() = "held"

        fun later() = "later"

        @ZkLock(key = "seat-1", waitFor = "0", fallback = "noUpdates")
        fun updates() = flowOf("held")

        fun noUpdates() = flowOf("later")

        suspend fun everyFallback() = listOf(hold(1), holdPlainly(), updates().single())

        @ZkLock(key = "coupon-#<coupon>", condition = "#coupon != null")
        suspend fun redeem(coupon: String? = "free") =
            "$coupon " + runCatching { HeldLock.current().key() }.getOrDefault("unlocked")
    }

    open class MadeByHand {
        @ZkLock("seat-1")
        open suspend fun <T> book(work: suspend () -> T): T = work()
    }

    /** Its lock is on another method, so this one passes a proxy and nothing else. */
    @Service
    class AdvisedOnly {
        suspend fun run(work: suspend () -> Unit) = work()

        @ZkLock
        fun other() = Unit
    }

    @Configuration
    @Import(Seats::class, AdvisedOnly::class)
    class Application {
        @Bean
        fun made() = MadeByHand()
    }
}
