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

    private boolean usable;
    private boolean barred;
    private boolean missed;

    ClockNode(String root) {
        this.path = root + "/" + KeyPaths.CLOCK;
    }

    /** False if it cannot be used now. It is then made for the next time. */
    boolean tryToUse() {
        missed = !usable && !barred;
        return usable;
    }

    /** It is ephemeral, so that the lock root still empties when all instances have stopped. */
    void makeIfMissed(Session session, Function<String, List<ACL>> acls) {
        if (!missed) {
            return;
        }
        missed = false;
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
                refused(reply.code());
            }
        });
    }

    void refused(Code code) {
        usable = false;
        barred |= code != Code.NONODE;
    }
}
