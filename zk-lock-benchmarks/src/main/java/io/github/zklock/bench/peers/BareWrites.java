package io.github.zklock.bench.peers;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** Groups a bare client's writes: two transactions are under way, and the rest gather. */
final class BareWrites {

    private static final int MAX_IN_FLIGHT = 2;
    private static final int AMPLE_GROUP = 16;

    private record Write(List<Op> ops, CompletableFuture<List<OpResult>> results) {}

    private final ZooKeeper client;

    @GuardedBy("this")
    private List<Write> queued = new ArrayList<>();

    @GuardedBy("this")
    private int inFlight;

    @GuardedBy("this")
    private int worthSending;

    BareWrites(ZooKeeper client) {
        this.client = client;
    }

    /** Waits for the results. */
    List<OpResult> commit(Op... ops) {
        CompletableFuture<List<OpResult>> results = new CompletableFuture<>();
        synchronized (this) {
            queued.add(new Write(List.of(ops), results));
            flush();
        }
        return results.join();
    }

    /** It goes with the next write, or the next {@link #flush}. */
    synchronized void ride(Op op) {
        queued.add(new Write(List.of(op), new CompletableFuture<>()));
    }

    synchronized void flush() {
        if (queued.isEmpty() || inFlight == MAX_IN_FLIGHT || (inFlight > 0 && queued.size() < worthSending)) {
            return;
        }
        List<Write> group = queued;
        queued = new ArrayList<>();
        worthSending = Math.min(AMPLE_GROUP, Math.max(group.size(), worthSending - 1));
        inFlight++;
        List<Op> ops = new ArrayList<>();
        group.forEach(write -> ops.addAll(write.ops()));
        client.multi(ops, (code, path, context, results) -> answered(group, code, results), null);
    }

    private void answered(List<Write> group, int code, @Nullable List<OpResult> results) {
        synchronized (this) {
            inFlight--;
            flush();
        }
        int first = 0;
        for (Write write : group) {
            if (code != 0 || results == null) {
                write.results().completeExceptionally(KeeperException.create(KeeperException.Code.get(code)));
            } else {
                write.results()
                        .complete(results.subList(first, first + write.ops().size()));
            }
            first += write.ops().size();
        }
    }
}
