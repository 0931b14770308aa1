package example

import io.github.zklock.HeldLock
import io.github.zklock.ZkLock
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.runBlocking
import org.apache.curator.framework.CuratorFramework
import org.springframework.boot.ApplicationArguments
import org.springframework.boot.ApplicationRunner
import org.springframework.stereotype.Component
import org.springframework.stereotype.Service

@JvmInline
value class SeatId(val value: Long)

@Service
class Seats(private val curator: CuratorFramework) {

    @ZkLock("seat-#<id>")
    suspend fun book(id: SeatId): Int {
        delay(1)
        return queue(id).single()
    }

    @ZkLock(key = "seat-#<id>", waitFor = "0")
    fun queue(id: SeatId): Flow<Int> = flow {
        emit(curator.children.forPath("/locks/" + HeldLock.current().key()).size)
    }
}

@Component
class KotlinChecks(private val seats: Seats) : ApplicationRunner {

    override fun run(args: ApplicationArguments) = runBlocking {
        val queue = seats.book(SeatId(ProcessHandle.current().pid()))
        check(queue == 1) { "The suspending function saw a queue of $queue." }
    }
}
