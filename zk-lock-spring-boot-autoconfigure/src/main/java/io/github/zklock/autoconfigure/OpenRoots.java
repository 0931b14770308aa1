package io.github.zklock.autoconfigure;

import io.github.zklock.engine.Text;
import java.util.ArrayList;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;

/**
 * Deals with a root from before the login was set, which anybody may still change. An empty one is closed. One with
 * children is refused: closing it would lock out whoever is using it, and leave those children open.
 */
final class OpenRoots {

    private OpenRoots() {}

    /** Gives {@code root} the entries of {@code ours} in place of the one for anyone. Other entries stay. */
    static void close(CuratorFramework client, String root, List<ACL> ours, String fullPath) throws Exception {
        if (ours.stream().anyMatch(OpenRoots::letsAnyoneWrite)) {
            return;
        }
        try {
            Stat stat = new Stat();
            List<ACL> acl = new ArrayList<>(client.getACL().storingStatIn(stat).forPath(root));
            if (!acl.removeIf(OpenRoots::letsAnyoneWrite)) {
                return;
            }
            if (stat.getNumChildren() > 0) {
                throw new ZkStartupException(
                        "A login is set, but " + Text.quote(fullPath) + " is open to anyone and has "
                                + stat.getNumChildren() + " children, so the login would not protect it.",
                        "Stop the instances that have no login, and start again once ZooKeeper has removed their idle"
                                + " keys, after about a minute. Or close it now in zkCli: addauth digest"
                                + " <username>:<password>, then setAcl -R " + fullPath + " auth::cdrwa.");
            }
            acl.addAll(ours);
            client.setACL().withVersion(stat.getAversion()).withACL(acl).forPath(root);
        } catch (KeeperException.NoNodeException willBeCreatedClosed) {
            // Nothing to close.
        } catch (KeeperException.BadVersionException anotherInstanceWasFaster) {
            close(client, root, ours, fullPath);
        }
    }

    private static boolean letsAnyoneWrite(ACL entry) {
        return entry.getId().equals(ZooDefs.Ids.ANYONE_ID_UNSAFE) && (entry.getPerms() & ~ZooDefs.Perms.READ) != 0;
    }
}
