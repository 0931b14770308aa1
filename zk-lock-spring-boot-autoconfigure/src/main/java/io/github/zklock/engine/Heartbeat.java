package io.github.zklock.engine;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one session fit for locks with a write that changes nothing. That write renews an idle lease, is the barrier
 * after a lost reply, and finds a missing root.
 */
final class Heartbeat {

    private static final Logger log = LoggerFactory.getLogger(Heartbeat.class);
    private static final long RETRY_AFTER_LOSS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Session session;
    private final Connector connector;
    private final StateLock lock;
    private final Workers workers;
    private final String root;
    private final Consumer<KeeperException> onRefusal;
    private boolean inFlight;
    private long notBefore = System.nanoTime();

    Heartbeat(
            Session session,
            Connector connector,
            StateLock lock,
            Workers workers,
            String root,
            Consumer<KeeperException> onRefusal) {
        this.session = session;
        this.connector = connector;
        this.lock = lock;
        this.workers = workers;
        this.root = root;
        this.onRefusal = onRefusal;
    }

    void tick(long now) {
        if (!session.isConnected()) {
            return;
        }
        // A follower that has lost the quorum still answers pings, so the client itself would stay with it.
        if (session.silence(now) > session.timeout() / 5) {
            log.warn(
                    "ZooKeeper has not answered for {}ms; reconnecting",
                    TimeUnit.NANOSECONDS.toMillis(session.silence(now)));
            workers.execute(session.leaveServer(now));
        }
        boolean due = !session.isReady()
                || session.term(now) == null
                || session.sinceLastWrite(now) >= session.timeout() / 10;
        if (due && !inFlight && now - notBefore >= 0) {
            inFlight = true;
            beat();
        }
    }

    private void beat() {
        session.barrier(Op.check(root, -1), reply -> {
            if (reply.code() == Code.NONODE) {
                session.unsettle();
                create(root);
            } else {
                finish(reply.code(), root);
            }
        });
    }

    /** Works from the root upwards, because a parent that exists may be closed to us. */
    private void create(String path) {
        Op create = Op.create(path, new byte[0], connector.aclFor(path), CreateMode.PERSISTENT);
        session.write(List.of(create), reply -> {
            String parent = ZKPaths.getPathAndNode(path).getPath();
            switch (reply.code()) {
                case OK, NODEEXISTS -> beat();
                case NONODE -> {
                    if (parent.equals("/")) {
                        workers.execute(this::createChroot);
                    } else {
                        create(parent);
                    }
                }
                default -> finish(reply.code(), path);
            }
        });
    }

    private void createChroot() {
        Code refusal = tryCreateChroot();
        lock.run(() -> finish(refusal == null ? Code.CONNECTIONLOSS : refusal, connector.chroot()));
    }

    private @Nullable Code tryCreateChroot() {
        try {
            connector.createChroot();
        } catch (KeeperException.NoAuthException | KeeperException.InvalidACLException refused) {
            return refused.code();
        } catch (Exception e) {
            log.debug("Could not create the chroot yet", e);
        }
        return null;
    }

    private void finish(Code code, String path) {
        inFlight = false;
        if (code == Code.CONNECTIONLOSS) {
            notBefore = System.nanoTime() + RETRY_AFTER_LOSS;
        } else if (code != Code.OK && session.phase() != Session.Phase.ENDED) {
            notBefore = System.nanoTime() + session.timeout() / 10;
            session.unsettle();
            onRefusal.accept(KeeperException.create(code, path));
        }
    }
}
