package io.github.zklock.actuate;

import static io.github.zklock.actuate.SideSession.MAX_CHILDREN;

import io.github.zklock.LockKind;
import io.github.zklock.actuate.LocksReport.Place;
import io.github.zklock.actuate.LocksReport.Queue;
import io.github.zklock.actuate.SideSession.Content;
import io.github.zklock.actuate.SideSession.Unanswered;
import io.github.zklock.actuate.SideSession.Visit;
import io.github.zklock.engine.format.FencingTokens;
import io.github.zklock.engine.format.InstanceData;
import io.github.zklock.engine.format.KeyPaths;
import io.github.zklock.engine.format.LockNode;
import io.github.zklock.engine.format.NodeOrigin;
import io.github.zklock.engine.format.QueueOrder;
import io.github.zklock.engine.format.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.data.Stat;

/** Reads queues and nodes for one request, within bounds, and notes what the bounds cut off. */
final class ClusterReader {

    static final int MAX_PLACES = 20;

    private static final int MAX_NAMES_SHOWN = 500;

    private final Visit visit;
    private final String lockRoot;
    private final List<String> leftOut;

    ClusterReader(Visit visit, String lockRoot, List<String> leftOut) {
        this.visit = visit;
        this.lockRoot = lockRoot;
        this.leftOut = leftOut;
    }

    /**
     * The paths of the keys under {@code prefix} that have children, sorted. Paths, because another program's node may
     * have a name that no key of ours encodes to.
     *
     * @param known the keys to look at when the root cannot be listed
     */
    List<String> usedKeyPaths(String prefix, List<String> known) throws Unanswered {
        Stat root = visit.stats(List.of(lockRoot)).get(lockRoot);
        Optional<List<String>> listed = root == null ? Optional.of(List.of()) : list(lockRoot, root);
        if (listed.isEmpty()) {
            leftOut.add("Only the keys that this instance uses are shown. Give a whole key as the prefix to see it.");
        }
        List<String> paths = listed.map(List::stream)
                .orElseGet(() -> Stream.concat(known.stream(), Stream.of(prefix))
                        .filter(key -> !key.isEmpty())
                        .map(KeyPaths::encode)
                        .distinct())
                .filter(name -> KeyPaths.decode(name).startsWith(prefix))
                .sorted()
                .map(name -> ZKPaths.makePath(lockRoot, name))
                .toList();
        List<String> used = new ArrayList<>();
        visit.stats(paths).forEach((path, stat) -> {
            if (stat.getNumChildren() > 0 && isListable(path, stat)) {
                used.add(path);
            }
        });
        return used;
    }

    /** The queues at some {@link #usedKeyPaths}. One that has emptied meanwhile is dropped. */
    List<Queue> queues(List<String> keyPaths) throws Unanswered {
        Map<String, List<LockNode>> queues = new LinkedHashMap<>();
        List<String> shown = new ArrayList<>();
        visit.children(keyPaths).forEach((path, children) -> {
            List<LockNode> nodes = QueueOrder.of(children);
            queues.put(path, nodes);
            nodes.stream().limit(MAX_PLACES).forEach(node -> shown.add(ZKPaths.makePath(path, node.name())));
        });
        Map<String, Content> contents = visit.contents(shown);
        return queues.entrySet().stream()
                .map(queue -> queue(queue.getKey(), queue.getValue(), contents))
                .filter(queue -> !queue.holders().isEmpty() || !queue.waiters().isEmpty())
                .toList();
    }

    static String keyAt(String keyPath) {
        return KeyPaths.decode(ZKPaths.getNodeFromPath(keyPath));
    }

    Optional<Znode> znode(String path) throws Unanswered {
        Content content = visit.contents(List.of(path)).get(path);
        if (content == null) {
            return Optional.empty();
        }
        if (content.stat().getDataLength() > Znode.MAX_DATA_BYTES) {
            leftOut.add("Only the first " + Znode.MAX_DATA_BYTES + " bytes of the data are shown.");
        }
        List<String> children =
                list(path, content.stat()).orElse(List.of()).stream().sorted().toList();
        return Optional.of(new Znode(
                path,
                Znode.text(content.data()),
                Znode.Metadata.of(content.stat()),
                first(MAX_NAMES_SHOWN, children, "children"),
                leftOut));
    }

    /** Cuts {@code all} down to {@code limit}, and notes it. */
    <T> List<T> first(int limit, List<T> all, String what) {
        if (all.size() <= limit) {
            return all;
        }
        leftOut.add("Only the first " + limit + " of " + all.size() + " " + what + " are shown.");
        return all.subList(0, limit);
    }

    private Queue queue(String keyPath, List<LockNode> nodes, Map<String, Content> contents) {
        String key = keyAt(keyPath);
        int holding = QueueOrder.holders(nodes);
        List<LockNode> shown = first(MAX_PLACES, nodes, "nodes of " + Text.quote(key));
        List<Place> holders = new ArrayList<>();
        List<Place> waiters = new ArrayList<>();
        for (int index = 0; index < shown.size(); index++) {
            String path = ZKPaths.makePath(keyPath, shown.get(index).name());
            Content content = contents.get(path);
            if (content != null) {
                (index < holding ? holders : waiters).add(place(path, shown.get(index), content));
            }
        }
        return new Queue(key, keyPath, nodes.size(), holders, waiters);
    }

    private static Place place(String path, LockNode node, Content content) {
        LockKind kind = node.kind();
        Stat stat = content.stat();
        NodeOrigin origin = NodeOrigin.of(content.data(), stat);
        return new Place(
                path,
                kind == null ? "unknown" : kind.toString(),
                InstanceData.decode(node.name(), content.data()),
                Znode.hex(stat.getEphemeralOwner()),
                Instant.ofEpochMilli(origin.time()),
                Long.toString(FencingTokens.of(origin.zxid(), 0)));
    }

    private Optional<List<String>> list(String path, Stat stat) throws Unanswered {
        if (!isListable(path, stat)) {
            return Optional.empty();
        }
        try {
            return Optional.of(visit.children(List.of(path)).getOrDefault(path, List.of()));
        } catch (Unanswered e) {
            if (!e.isConnectionLoss()) {
                throw e;
            }
            leftOut.add("Listing the " + stat.getNumChildren() + " children of " + Text.quote(path)
                    + " dropped the connection; their names may not fit into one reply.");
            return Optional.empty();
        }
    }

    private boolean isListable(String path, Stat stat) {
        if (stat.getNumChildren() <= MAX_CHILDREN) {
            return true;
        }
        leftOut.add(Text.quote(path) + " has " + stat.getNumChildren() + " children; no more than " + MAX_CHILDREN
                + " are listed.");
        return false;
    }
}
