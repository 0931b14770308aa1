package io.github.zklock.bench.servers;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ZKConfig;

/** Empties an ensemble between two peers. */
final class Janitor implements AutoCloseable {

    private static final int BATCH = 1000;

    private final ZooKeeper handle;

    Janitor(String address) throws IOException {
        ZKClientConfig config = new ZKClientConfig();
        // A root with a few hundred thousand keys lists as tens of megabytes.
        config.setProperty(ZKConfig.JUTE_MAXBUFFER, Integer.toString(Integer.MAX_VALUE));
        handle = new ZooKeeper(address, 40_000, event -> {}, config);
    }

    void clear() throws KeeperException, InterruptedException {
        delete(handle.getChildren("/", false).stream()
                .filter(name -> !name.equals("zookeeper"))
                .map(name -> "/" + name)
                .toList());
    }

    /** Looks for children only where a delete fails: nearly all nodes are leaves, and a listing each takes too long. */
    private void delete(List<String> paths) throws KeeperException, InterruptedException {
        for (List<String> batch : Lists.partition(paths, BATCH)) {
            try {
                handle.multi(batch.stream().map(path -> Op.delete(path, -1)).toList());
            } catch (KeeperException.NotEmptyException | KeeperException.NoNodeException notAllLeaves) {
                deleteWithChildren(batch);
            }
        }
    }

    private void deleteWithChildren(List<String> paths) throws KeeperException, InterruptedException {
        List<String> left = new ArrayList<>();
        for (String path : paths) {
            List<String> children;
            try {
                children = handle.getChildren(path, false);
            } catch (KeeperException.NoNodeException reapedByTheServer) {
                continue;
            }
            delete(children.stream().map(name -> path + "/" + name).toList());
            left.add(path);
        }
        delete(left);
    }

    @Override
    public void close() throws InterruptedException {
        handle.close();
    }
}
