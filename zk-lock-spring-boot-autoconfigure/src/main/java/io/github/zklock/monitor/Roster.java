package io.github.zklock.monitor;

import io.github.zklock.Instance;
import io.github.zklock.InstanceJoinedEvent;
import io.github.zklock.InstanceLeftEvent;
import io.github.zklock.engine.format.InstanceData;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCacheStorage;
import org.apache.curator.utils.ZKPaths;

/**
 * The root's children, as Curator's cache reports them. It is the cache's storage, not a listener: listeners hear
 * nothing of a node that was deleted and made again while we were disconnected, since its version is the same.
 *
 * <p>The root itself is never stored, which makes the cache list it after every reconnect.
 */
final class Roster implements CuratorCacheStorage {

    private record Member(ChildData node, Instance instance) {}

    private final ConcurrentNavigableMap<String, Member> byPath = new ConcurrentSkipListMap<>();
    private final String root;
    private final Consumer<Object> events;
    private final Consumer<String> touched;

    /**
     * Neither callback may block.
     *
     * @param events gets each join and leave, in order
     * @param touched gets each path that the cache has read or found missing
     */
    Roster(String root, Consumer<Object> events, Consumer<String> touched) {
        this.root = root;
        this.events = events;
        this.touched = touched;
    }

    List<Instance> instances() {
        return byPath.values().stream().map(Member::instance).toList();
    }

    Optional<Instance> instanceOf(long session) {
        return byPath.values().stream()
                .filter(member -> member.node().getStat().getEphemeralOwner() == session)
                .map(Member::instance)
                .findAny();
    }

    @Override
    public synchronized Optional<ChildData> put(ChildData node) {
        ZKPaths.PathAndNode place = ZKPaths.getPathAndNode(node.getPath());
        Member before = null;
        if (place.getPath().equals(root)) {
            Member now = new Member(node, InstanceData.decode(place.getNode(), node.getData()));
            before = byPath.put(node.getPath(), now);
            if (before == null) {
                events.accept(new InstanceJoinedEvent(now.instance()));
            } else if (before.node().getStat().getCzxid() != node.getStat().getCzxid()) {
                events.accept(new InstanceLeftEvent(before.instance()));
                events.accept(new InstanceJoinedEvent(now.instance()));
            }
        }
        touched.accept(node.getPath());
        return Optional.ofNullable(before).map(Member::node);
    }

    @Override
    public synchronized Optional<ChildData> remove(String path) {
        Member gone = byPath.remove(path);
        if (gone != null) {
            events.accept(new InstanceLeftEvent(gone.instance()));
        }
        touched.accept(path);
        return Optional.ofNullable(gone).map(Member::node);
    }

    @Override
    public Optional<ChildData> get(String path) {
        return Optional.ofNullable(byPath.get(path)).map(Member::node);
    }

    @Override
    public int size() {
        return byPath.size();
    }

    @Override
    public Stream<ChildData> stream() {
        return byPath.values().stream().map(Member::node);
    }

    @Override
    public void clear() {
        byPath.clear();
    }
}
