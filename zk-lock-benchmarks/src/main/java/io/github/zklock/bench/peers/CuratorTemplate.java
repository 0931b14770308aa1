package io.github.zklock.bench.peers;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockKind;
import io.github.zklock.LockRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessLock;

/** Puts the unchanged shop on Curator's mutex. It does only what a purchase needs, and refuses the rest. */
final class CuratorTemplate implements DistributedLockTemplate, AutoCloseable {

    private final CuratorFramework curator;

    CuratorTemplate(CuratorFramework curator) {
        this.curator = curator;
    }

    @Override
    public HeldLock acquire(LockRequest request) {
        if (!request.claims().equals(List.of(new LockRequest.Claim(request.key(), LockKind.EXCLUSIVE)))) {
            throw unsupported();
        }
        InterProcessLock mutex = CuratorPeers.mutex(curator, request.key());
        try {
            mutex.acquire();
        } catch (Exception e) {
            throw new IllegalStateException("Curator did not grant " + request.key(), e);
        }
        return new Hold(request.key(), mutex);
    }

    @Override
    public CompletableFuture<HeldLock> acquireAsync(LockRequest request) {
        throw unsupported();
    }

    @Override
    public Lock asLock(String key) {
        throw unsupported();
    }

    @Override
    public ReadWriteLock asReadWriteLock(String key) {
        throw unsupported();
    }

    @Override
    public void close() {
        curator.close();
    }

    private static UnsupportedOperationException unsupported() {
        return new UnsupportedOperationException("The shop on Curator takes only one exclusive key, on a thread.");
    }

    private static final class Hold implements HeldLock {

        private final String key;
        private final InterProcessLock mutex;
        private final Scope current;

        Hold(String key, InterProcessLock mutex) {
            this.key = key;
            this.mutex = mutex;
            this.current = makeCurrent();
        }

        @Override
        public List<String> keys() {
            return List.of(key);
        }

        /** Curator has no token. With a constant, the shop runs the same SQL as it does on zk-lock. */
        @Override
        public long fencingToken(String key) {
            return 0;
        }

        @Override
        public boolean isHeld() {
            return mutex.isAcquiredInThisProcess();
        }

        @Override
        public void onLost(Runnable action) {
            throw unsupported();
        }

        @Override
        public void close() {
            current.close();
            try {
                mutex.release();
            } catch (Exception e) {
                throw new IllegalStateException("Curator did not release " + key, e);
            }
        }

        @Override
        public CompletableFuture<Void> closeAsync() {
            throw unsupported();
        }
    }
}
