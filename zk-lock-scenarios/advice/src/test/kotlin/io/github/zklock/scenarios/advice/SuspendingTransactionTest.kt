package io.github.zklock.scenarios.advice

import io.github.zklock.DistributedLockTemplate
import io.github.zklock.HeldLock
import io.github.zklock.LockLostException
import io.github.zklock.ZkLock
import io.github.zklock.test.ZkLockTester
import io.r2dbc.spi.ConnectionFactories
import kotlinx.coroutines.*
import kotlinx.coroutines.flow.*
import kotlinx.coroutines.reactor.awaitSingle
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.BeforeEach
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource
import org.springframework.beans.factory.annotation.Autowired
import org.springframework.context.annotation.Bean
import org.springframework.context.annotation.Configuration
import org.springframework.context.annotation.Import
import org.springframework.r2dbc.connection.R2dbcTransactionManager
import org.springframework.r2dbc.core.DatabaseClient
import org.springframework.r2dbc.core.await
import org.springframework.stereotype.Service
import org.springframework.transaction.annotation.EnableTransactionManagement
import org.springframework.transaction.annotation.Transactional

private val tickets = ConnectionFactories.get("r2dbc:h2:mem:///tickets;DB_CLOSE_DELAY=-1")
private val database = DatabaseClient.create(tickets)

private suspend fun sold() =
    database.sql("SELECT sold FROM ticket").map { row -> row.get(0) as Int }.one().awaitSingle()

private suspend fun sellOne() {
    val before = sold()
    delay(1)
    database.sql("UPDATE ticket SET sold = ${before + 1}").await()
}

@SmallApplication
class SuspendingTransactionTest @Autowired constructor(
    val office: Office,
    val locks: DistributedLockTemplate,
    val tester: ZkLockTester,
) {
    @BeforeEach
    fun stockUp() = onOneThread {
        database.sql("DROP TABLE IF EXISTS ticket; CREATE TABLE ticket (sold INT); INSERT INTO ticket VALUES (0)").await()
    }

    private suspend fun sell(asFlow: Boolean, then: suspend () -> Unit = {}) =
        if (asFlow) office.sellAsFlow(then).single() else office.sell(then)

    @ParameterizedTest
    @ValueSource(booleans = [false, true])
    fun noUpdateIsLost(asFlow: Boolean) = onOneThread {
        val keys = List(15) { async(Dispatchers.IO) { sell(asFlow) } }.awaitAll()

        assertThat(keys).containsOnly("tickets")
        assertThat(sold()).isEqualTo(15)
    }

    @Test
    fun theKeyLastsUntilTheCallersTransactionEnds() = onOneThread {
        office.inTransaction {
            office.sell {}
            office.sellThroughThis()
            assertThat(locks.isFree("tickets")).isFalse()
        }

        assertThat(locks.becomesFree("tickets")).isTrue()
        assertThat(sold()).isEqualTo(2)
    }

    @ParameterizedTest
    @ValueSource(booleans = [false, true])
    fun aLostLockRollsBack(asFlow: Boolean) = onOneThread {
        val failure = failureOf { sell(asFlow) { tester.loseHold("tickets") } }

        assertThat(failure).isInstanceOf(LockLostException::class.java)
        assertThat(sold()).isZero()
    }

    @ParameterizedTest
    @ValueSource(booleans = [false, true])
    fun aCancelledCallRollsBackAndKeepsItsKeyUntilItHasEnded(asFlow: Boolean) = onOneThread {
        val work = SlowToStop()
        val call = launch { sell(asFlow) { work.run() } }
        work.started.await()

        call.cancel()

        work.cleaning.await()
        val freeMeanwhile = locks.isFree("tickets")
        work.mayEnd.complete(Unit)
        assertThat(freeMeanwhile).isFalse()
        assertThat(locks.becomesFree("tickets")).isTrue()
        assertThat(sold()).isZero()
    }

    @Service
    class Office {
        @ZkLock("tickets")
        @Transactional
        suspend fun sell(then: suspend () -> Unit): String {
            sellOne()
            then()
            return HeldLock.current().key()
        }

        @ZkLock("tickets")
        @Transactional
        fun sellAsFlow(then: suspend () -> Unit): Flow<String> = flow {
            sellOne()
            then()
            emit(HeldLock.current().key())
        }

        suspend fun sellThroughThis() = sell {}

        @Transactional
        suspend fun inTransaction(work: suspend () -> Unit) = work()
    }

    @Configuration
    @EnableTransactionManagement
    @Import(Office::class)
    class Application {
        @Bean
        fun transactionManager() = R2dbcTransactionManager(tickets)
    }
}
