package io.github.zklock.scenarios.advice

import io.github.zklock.DistributedLockTemplate
import java.time.Duration
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.delay
import kotlinx.coroutines.future.await
import kotlinx.coroutines.runBlocking

/** Five coroutines on one thread. Each gives how many were under the key when it looked. */
class Coroutines(private val locks: DistributedLockTemplate) {

    private var inside = 0

    fun blocking() = five { locks.acquire("seat").use { work() } }

    fun suspending() = five { locks.acquireAsync("seat", Duration.ofSeconds(30)).await().use { work() } }

    private fun five(each: suspend () -> Int) = runBlocking { List(5) { async { each() } }.awaitAll() }

    private suspend fun work(): Int {
        inside++
        delay(10)
        return inside--
    }
}
