package io.github.zklock.chaos;

import io.github.zklock.LockMode;
import io.github.zklock.OnBusy;
import io.github.zklock.ZkLock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Every kind of lock as an annotated method. */
class Annotated {

    static final Duration WAIT = Duration.ofSeconds(1);
    static final Duration LEAST_HOLD = Duration.ofMillis(100);
    static final int PERMITS = 3;

    @ZkLock(key = "key-#<keys>", waitFor = "1s")
    public void exclusive(List<Integer> keys, Runnable body) {
        body.run();
    }

    @ZkLock(key = "key-#<key>", waitFor = "1s", mode = LockMode.READ)
    public void read(int key, Runnable body) {
        body.run();
    }

    @ZkLock(key = "key-#<key>", waitFor = "1s", mode = LockMode.WRITE)
    public void write(int key, Runnable body) {
        body.run();
    }

    @ZkLock(key = "key-#<key>", waitFor = "1s", permits = PERMITS)
    public void permit(int key, Runnable body) {
        body.run();
    }

    @ZkLock(key = "key-#<key>", waitFor = "1s")
    public CompletableFuture<Void> async(int key, Supplier<CompletableFuture<Void>> body) {
        return body.get();
    }

    @ZkLock(key = "key-#<key>", holdAtLeast = "100ms", onBusy = OnBusy.SKIP)
    public void job(int key, Runnable body) {
        body.run();
    }
}
