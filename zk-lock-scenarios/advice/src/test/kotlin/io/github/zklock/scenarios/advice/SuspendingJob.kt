package io.github.zklock.scenarios.advice

import io.github.zklock.HeldLock
import io.github.zklock.ZkJob
import java.util.concurrent.CopyOnWriteArrayList
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.reactor.ReactorContext
import kotlinx.coroutines.runBlocking
import org.springframework.scheduling.annotation.EnableScheduling
import org.springframework.scheduling.annotation.Scheduled
import org.springframework.stereotype.Component

@Component
@EnableScheduling
class SuspendingJob {

    @Scheduled(fixedRateString = "P1D")
    @ZkJob("suspending")
    suspend fun run() {
        val lock = currentCoroutineContext()[ReactorContext]!!.context.get(HeldLock::class.java)
        delay(20)
        heldAtEnd.add(lock.isHeld)
    }

    companion object {
        @JvmField val heldAtEnd = CopyOnWriteArrayList<Boolean>()

        @JvmStatic fun runByHand(job: SuspendingJob) = runBlocking { job.run() }
    }
}
