package io.github.zklock.actuate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.zklock.engine.LockEngine;
import io.github.zklock.engine.format.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * The operator's own ZooKeeper session, opened on first use. A reply that is too large drops the connection that asked
 * for it, so the locks' session never asks. Requests go to the bare handle: Curator would retry such a request.
 */
final class SideSession implements AutoCloseable {

    /** The most children that are listed. Their names fit ZooKeeper's 1 MB reply up to 100 bytes each. */
    static final int MAX_CHILDREN = 10_000;

    private static final int IN_FLIGHT = 250;

    private final LockEngine engine;
    private final Duration patience;
    private @Nullable CuratorFramework client;
    private boolean closed;

    SideSession(LockEngine engine, Duration patience) {
        this.engine = engine;
        this.patience = patience;
    }

    /** Starts a series of requests that share one deadline. */
    Visit visit() {
        return new Visit();
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (client != null) {
            client.close();
        }
    }

    private synchronized CuratorFramework client() throws Unanswered {
        if (closed) {
            throw new Unanswered("The application is shutting down.", null);
        }
        if (client == null) {
            client = engine.newSideClient();
            client.start();
        }
        return client;
    }

    /** A node's data and {@code Stat}. */
    @SuppressWarnings("ArrayRecordComponent") // Nothing compares these.
    record Content(byte @Nullable [] data, Stat stat) {}

    /** ZooKeeper was silent or refused. The message is for the operator. */
    static final class Unanswered extends Exception {

        private static final long serialVersionUID = 1;

        Unanswered(String message, @Nullable Throwable cause) {
            super(message, cause);
        }

        boolean isConnectionLoss() {
            return getCause() instanceof KeeperException.ConnectionLossException;
        }
    }

    /** Pipelined requests. Each answer maps a path to its result, in order, and has no entry for a missing node. */
    final class Visit {

        private final long deadline = System.nanoTime() + patience.toNanos();

        Map<String, Stat> stats(List<String> paths) throws Unanswered {
            return ask(
                    paths,
                    (zooKeeper, path, reply) ->
                            zooKeeper.exists(path, false, (code, at, context, stat) -> reply.set(code, stat), null));
        }

        /** Only for nodes whose {@code Stat} shows no more than {@link #MAX_CHILDREN}. */
        Map<String, List<String>> children(List<String> paths) throws Unanswered {
            return ask(
                    paths,
                    (zooKeeper, path, reply) -> zooKeeper.getChildren(
                            path, false, (code, at, context, names) -> reply.set(code, names), null));
        }

        Map<String, Content> contents(List<String> paths) throws Unanswered {
            return ask(
                    paths,
                    (zooKeeper, path, reply) -> zooKeeper.getData(
                            path,
                            false,
                            (code, at, context, data, stat) -> reply.set(code, new Content(data, stat)),
                            null));
        }

        /** Whether the node was there. */
        boolean delete(String node) throws Unanswered {
            Request<Boolean> delete = (zooKeeper, path, reply) ->
                    zooKeeper.delete(path, -1, (code, at, context) -> reply.set(code, true), null);
            return ask(List.of(node), delete).containsKey(node);
        }

        private <T> Map<String, T> ask(List<String> paths, Request<T> request) throws Unanswered {
            CuratorFramework curator = client();
            Map<String, T> results = new LinkedHashMap<>();
            for (int from = 0; from < paths.size(); from += IN_FLIGHT) {
                ZooKeeper zooKeeper = handle(curator);
                List<Reply<T>> replies = new ArrayList<>();
                for (String path : paths.subList(from, Math.min(from + IN_FLIGHT, paths.size()))) {
                    Reply<T> reply = new Reply<>(path, new CompletableFuture<>());
                    request.send(zooKeeper, ZKPaths.fixForNamespace(namespace(curator), path), reply);
                    replies.add(reply);
                }
                for (Reply<T> reply : replies) {
                    T result = await(reply.result());
                    if (result != null) {
                        results.put(reply.path(), result);
                    }
                }
            }
            return results;
        }

        private ZooKeeper handle(CuratorFramework curator) throws Unanswered {
            try {
                if (curator.blockUntilConnected((int) Math.max(1, nanosLeft() / 1_000_000), MILLISECONDS)) {
                    return curator.getZookeeperClient().getZooKeeper();
                }
            } catch (InterruptedException e) {
                throw interrupted(e);
            } catch (Exception e) {
                throw new Unanswered("ZooKeeper cannot be reached: " + e.getMessage(), e);
            }
            throw silent();
        }

        private <T> @Nullable T await(CompletableFuture<@Nullable T> result) throws Unanswered {
            try {
                return result.get(nanosLeft(), NANOSECONDS);
            } catch (ExecutionException e) {
                throw new Unanswered("ZooKeeper gave an error: " + e.getCause(), e.getCause());
            } catch (TimeoutException e) {
                throw silent();
            } catch (InterruptedException e) {
                throw interrupted(e);
            }
        }

        private long nanosLeft() {
            return deadline - System.nanoTime();
        }

        private Unanswered silent() {
            return new Unanswered("ZooKeeper did not answer within " + Text.duration(patience) + ".", null);
        }
    }

    private static @Nullable String namespace(CuratorFramework curator) {
        return curator.getNamespace().isEmpty() ? null : curator.getNamespace();
    }

    private static Unanswered interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new Unanswered("The request was interrupted.", cause);
    }

    private interface Request<T> {
        void send(ZooKeeper zooKeeper, String path, Reply<T> reply);
    }

    private record Reply<T>(String path, CompletableFuture<@Nullable T> result) {

        void set(int resultCode, T value) {
            Code code = Code.get(resultCode);
            if (code == Code.OK || code == Code.NONODE) {
                result.complete(code == Code.OK ? value : null);
            } else {
                result.completeExceptionally(KeeperException.create(code, path));
            }
        }
    }
}
