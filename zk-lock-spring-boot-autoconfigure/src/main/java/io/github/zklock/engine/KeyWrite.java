package io.github.zklock.engine;

import java.util.ArrayList;
import java.util.List;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * One write below a key: it deletes finished nodes, joins the queue, or both. Joining returns the key's {@link Stat},
 * from creating the key or from touching it, so a lone caller needs no read.
 */
final class KeyWrite implements GroupCommit.Write {

    private static final byte[] NO_DATA = {};

    /** Headers, an ACL and a {@link Stat}, generously. */
    private static final int OVERHEAD_PER_OP = 160;

    private final KeyExchange key;
    private final List<OwnNode> leaving;
    private final @Nullable OwnNode joining;
    private final boolean createsKey;
    private final List<Op> ops = new ArrayList<>(3);
    private final int bytes;

    KeyWrite(KeyExchange key, KeyTable table, List<OwnNode> leaving, @Nullable OwnNode joining, boolean createsKey) {
        this.key = key;
        this.leaving = leaving;
        this.joining = joining;
        this.createsKey = createsKey;
        byte[] owner = table.ownerData();
        for (OwnNode node : leaving) {
            ops.add(Op.delete(key.pathOf(node.name), -1));
        }
        if (joining != null) {
            if (createsKey) {
                ops.add(Op.create(key.path, NO_DATA, table.aclFor(key.path), CreateMode.CONTAINER));
            }
            String stem = key.pathOf(joining.stem);
            ops.add(Op.create(stem, owner, table.aclFor(stem), CreateMode.EPHEMERAL_SEQUENTIAL));
            if (!createsKey) {
                ops.add(Op.setData(key.path, NO_DATA, -1));
            }
        }
        this.bytes = ops.size() * (key.nodeBytes + OVERHEAD_PER_OP) + owner.length;
    }

    @Override
    public List<Op> ops() {
        return ops;
    }

    @Override
    public int bytes() {
        return bytes;
    }

    @Override
    public String keyPath() {
        return key.path;
    }

    @Override
    public boolean isWrongGuess(Code code, int culprit) {
        return culprit == leaving.size() && code == errorOfWrongGuess();
    }

    @Override
    public boolean checkGuess(boolean keyExists) {
        boolean right = !leaving.isEmpty() || keyExists != createsKey;
        if (!right) {
            failed(errorOfWrongGuess(), 0);
        }
        return right;
    }

    @Override
    public void succeeded(List<OpResult> results) {
        key.answered();
        leaving.forEach(key.nodes::forget);
        if (joining != null) {
            OpResult first = results.get(leaving.size());
            OpResult second = results.get(leaving.size() + 1);
            Stat keyStat = createsKey
                    ? ((OpResult.CreateResult) first).getStat()
                    : ((OpResult.SetDataResult) second).getStat();
            // The reply's path still has the chroot, so only its last segment is of use.
            String path = ((OpResult.CreateResult) (createsKey ? second : first)).getPath();
            key.joined(joining, ZKPaths.getNodeFromPath(path), keyStat, createsKey || keyStat.getNumChildren() == 1);
        }
    }

    @Override
    public void failed(Code code, int culprit) {
        key.answered();
        if (code == Code.CONNECTIONLOSS) {
            leaving.forEach(node -> node.maybeDeleted = true);
            if (joining != null) {
                joining.state = OwnNode.State.UNSURE;
            }
            key.replyLost();
            return;
        }
        if (joining != null) {
            key.nodes.notCreated(joining);
        }
        if (culprit >= leaving.size()) {
            key.joinRefused(code, createsKey);
        } else if (code == Code.NONODE) {
            key.nodes.vanished(leaving.get(culprit));
        } else {
            key.refused(code);
        }
    }

    private Code errorOfWrongGuess() {
        return createsKey ? Code.NODEEXISTS : Code.NONODE;
    }
}
