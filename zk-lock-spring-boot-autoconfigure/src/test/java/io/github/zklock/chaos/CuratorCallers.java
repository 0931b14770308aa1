package io.github.zklock.chaos;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import io.github.zklock.chaos.Event.Hold;
import io.github.zklock.testbed.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.retry.RetryForever;

/** Takes the workers' keys with Curator's recipes, as a service that has not moved yet would. Its holds have no token. */
final class CuratorCallers implements AutoCloseable {

    private static final Duration SHORT_HOLD = Duration.ofMillis(2);
    private static final Duration LONG_HOLD = Duration.ofMillis(400);
    private static final Duration REST = Duration.ofMillis(20);

    private final CuratorFramework client;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
    private final List<Future<?>> callers;
    private volatile boolean finishing;

    CuratorCallers(String connectString) {
        client = CuratorFrameworkFactory.newClient(connectString, new RetryForever(100));
        client.start();
        callers = List.of(
                start(Keys.HOT, LockMode.EXCLUSIVE),
                start(Keys.SEVERAL, LockMode.EXCLUSIVE),
                start(Keys.LONG, LockMode.EXCLUSIVE),
                start(Keys.READ_WRITE, LockMode.READ),
                start(Keys.READ_WRITE, LockMode.WRITE));
    }

    /** Ends the calls and returns their holds. It fails if one of them starved. */
    List<Hold> finish() throws Exception {
        finishing = true;
        for (Future<?> caller : callers) {
            caller.get();
        }
        return List.copyOf(holds);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        client.close();
    }

    private Future<?> start(Keys keys, LockMode mode) {
        return threads.submit(() -> {
            SplittableRandom random = new SplittableRandom(keys.first());
            while (!finishing) {
                hold(Keys.name(keys.pick(random)), mode, random.nextInt(30) == 0 ? LONG_HOLD : SHORT_HOLD);
                Sleep.forAtLeast(REST);
            }
            return null;
        });
    }

    private void hold(String key, LockMode mode, Duration length) throws Exception {
        String path = "/locks/" + key;
        InterProcessLock lock = switch (mode) {
            case EXCLUSIVE -> new InterProcessMutex(client, path);
            case READ -> new InterProcessReadWriteLock(client, path).readLock();
            case WRITE -> new InterProcessReadWriteLock(client, path).writeLock();
        };
        assertThat(lock.acquire(Patience.LIMIT.toSeconds(), SECONDS))
                .as("Curator's %s lock on %s", mode, key)
                .isTrue();
        long from = System.nanoTime();
        Sleep.forAtLeast(length);
        holds.add(new Hold("curator", key, new LockKind(mode, 1), 0, from, System.nanoTime()));
        lock.release();
    }
}
