package io.github.zklock.scenarios.advice

import io.github.zklock.DistributedLockTemplate
import io.github.zklock.LockTimeoutException
import java.time.Duration
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.future.await
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout

/** Runs on one thread, so a call that blocked it would hang the test. */
fun onOneThread(test: suspend CoroutineScope.() -> Any?) {
    runBlocking { withTimeout(60_000, test) }
}

suspend fun DistributedLockTemplate.isFree(key: String, within: Duration = Duration.ofMillis(100)) =
    try {
        acquireAsync(key, within).await().closeAsync().await()
        true
    } catch (busy: LockTimeoutException) {
        false
    }

suspend fun DistributedLockTemplate.becomesFree(key: String) = isFree(key, Duration.ofSeconds(30))

suspend fun failureOf(work: suspend () -> Any?) = runCatching { work() }.exceptionOrNull()

/** Work that runs until it is cancelled, and then cleans up for as long as the test likes. */
class SlowToStop {
    val started = CompletableDeferred<Unit>()
    val cleaning = CompletableDeferred<Unit>()
    val mayEnd = CompletableDeferred<Unit>()

    suspend fun run(): Nothing {
        try {
            started.complete(Unit)
            awaitCancellation()
        } finally {
            withContext(NonCancellable) {
                cleaning.complete(Unit)
                mayEnd.await()
            }
        }
    }
}
