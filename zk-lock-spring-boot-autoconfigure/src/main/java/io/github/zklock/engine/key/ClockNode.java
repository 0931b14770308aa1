package io.github.zklock.engine.key;

import static io.github.zklock.engine.wire.Wire.NO_DATA;

import io.github.zklock.engine.format.KeyPaths;
import io.github.zklock.engine.session.Session;
import java.util.List;
import java.util.function.Function;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.ACL;

/**
 * A node beside the keys, whose change tells a join its zxid and time. Changing the key's own node tells that too, but
 * sends one more event to each {@link Feed}. Locking works without it.
 */
final class ClockNode {

    final String path;

    private final Session session;
    private final Function<String, List<ACL>> acls;
    private boolean usable;
    private boolean barred;

    ClockNode(String root, Session session, Function<String, List<ACL>> acls) {
        this.path = root + "/" + KeyPaths.CLOCK;
        this.session = session;
        this.acls = acls;
    }

    boolean isUsable() {
        return usable;
    }

    /** It is ephemeral, so that the lock root still empties when all instances have stopped. */
    void makeIfNeeded() {
        if (usable || barred) {
            return;
        }
        List<ACL> acl;
        try {
            acl = acls.apply(path);
        } catch (RuntimeException | LinkageError notForThisPath) {
            barred = true;
            return;
        }
        session.write(List.of(Op.create(path, NO_DATA, acl, CreateMode.EPHEMERAL)), reply -> {
            if (reply.isOk() || reply.code() == Code.NODEEXISTS) {
                usable = !barred;
            } else if (!reply.isLost()) {
                doWithout(reply.code());
            }
        });
    }

    /** A join could not change it. */
    void refused(Code code) {
        doWithout(code);
        makeIfNeeded();
    }

    private void doWithout(Code code) {
        usable = false;
        barred |= code != Code.NONODE;
    }
}
