package io.github.zklock.bench.peers

import io.github.zklock.ZkLock
import io.github.zklock.bench.load.Client
import kotlinx.coroutines.runBlocking

open class SuspendingService {
    @ZkLock(key = "product-#<id>")
    open suspend fun exclusive(id: Long, body: Runnable) = body.run()
}

/** Each of the benchmark's threads runs one coroutine at a time, through the service's proxy. */
class SuspendingCalls(private val service: SuspendingService) : Client.Calls {
    override fun call(key: Long, body: Runnable) = runBlocking { service.exclusive(key, body) }
}
