package io.github.zklock.engine;

import io.github.zklock.Instance;
import io.github.zklock.LockDeadlockException;
import io.github.zklock.LockException;
import io.github.zklock.LockTimeoutException;
import io.github.zklock.LockUnavailableException;
import io.github.zklock.engine.call.LocalClaim;
import io.github.zklock.engine.format.InstanceData;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.format.QueueOrder;
import io.github.zklock.engine.format.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/** The ways in which a wait can fail, and their messages. */
final class Failures {

    /** A failure that has yet to be given its key and its stack trace. */
    interface Failure {
        LockException forKey(String key);
    }

    private Failures() {}

    static Failure busy(Duration waited, String holders) {
        String state = waited.isZero() ? " is busy: " : " was still busy after " + Text.duration(waited) + ": ";
        return key -> new LockTimeoutException(key, lock(key) + state + holders + ".");
    }

    static Failure deadlock(String cycle) {
        return key -> new LockDeadlockException(
                key,
                lock(key) + " would never be granted: " + cycle
                        + ". Take the keys in one request, or always in the same order.");
    }

    static Failure unreachable(Duration waited, String connectString, boolean connected) {
        String state = connected ? " did not answer in time" : " is not connected";
        return unavailable(
                "ZooKeeper at " + connectString + state + " (waitFor is " + Text.duration(waited) + ")", null);
    }

    static Failure refused(KeeperException refusal) {
        return unavailable(describe(refusal), refusal);
    }

    static Failure noAcl(RuntimeException cause) {
        return unavailable("the client's ACLProvider failed", cause);
    }

    static Failure shuttingDown() {
        return unavailable("the application is shutting down", null);
    }

    static Failure tooManyNodes() {
        return unavailable(
                "this instance holds or awaits as many keys as one ZooKeeper session can safely carry ("
                        + KeyTable.MAX_SESSION_BYTES / 1024
                        + " KiB of paths). Hold fewer or shorter keys at once, and look for holds that are never closed",
                null);
    }

    static Failure exhausted(String path, String stranger) {
        return unavailable(
                Text.quote(path) + " has run out of sequence numbers and must be made again, but its child "
                        + Text.quote(stranger) + " is not a lock node. Move that child elsewhere",
                null);
    }

    static String describe(KeeperException refusal) {
        String path = refusal.getPath() == null ? "" : " for " + Text.quote(refusal.getPath());
        return switch (refusal.code()) {
            case NOAUTH -> "ZooKeeper denied access" + path + ". Check the login (zk.auth.*) and the node's ACL";
            case AUTHFAILED, SESSIONCLOSEDREQUIRESASLAUTH ->
                "ZooKeeper refused the login. Check zk.auth.* or the SASL configuration";
            default -> "ZooKeeper answered " + refusal.code() + path;
        };
    }

    static String describeLocalHolder(LocalClaim holder, int waiting) {
        String who = holder.thread() == null ? "a call" : "thread " + Text.quote(holder.thread());
        return "held by " + who + " of this instance for " + Text.duration(holder.age()) + ", with " + waiting
                + " waiting here";
    }

    static String describeQueue(List<LockNode> queue, Session.@Nullable Content first) {
        String waiting = ", with " + (queue.size() - QueueOrder.holders(queue)) + " waiting";
        String node = queue.get(0).name();
        Instance holder = InstanceData.decode(node, first == null ? null : first.data());
        if (first == null || holder.address() == null) {
            return "held by the node " + Text.quote(node) + waiting;
        }
        String application = holder.application() == null ? "the instance" : Text.quote(holder.application());
        return "held by " + application + " at " + Text.quote(holder.address()) + ", queued since "
                + Instant.ofEpochMilli(first.stat().getCtime()) + waiting;
    }

    private static Failure unavailable(String reason, @Nullable Throwable cause) {
        return key -> new LockUnavailableException(key, lock(key) + " is unavailable: " + reason + ".", cause);
    }

    private static String lock(String key) {
        return "Lock " + Text.quote(key);
    }
}
