package io.github.zklock.bench.load;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A ZooKeeper client sleeps for 100 ms as it closes, which adds up to minutes when they close one by one. */
public final class Connections {

    private Connections() {}

    public static void closeTogether(List<? extends AutoCloseable> connections)
            throws InterruptedException, ExecutionException {
        List<Callable<Boolean>> closings = connections.stream()
                .<Callable<Boolean>>map(connection -> () -> {
                    connection.close();
                    return true;
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(64);
        try {
            for (Future<Boolean> closing : threads.invokeAll(closings)) {
                closing.get();
            }
        } finally {
            threads.shutdown();
        }
    }
}
