package io.github.zklock.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;

/** The watches below one key. Nobody else in the engine watches these nodes, so this map is their whole count. */
final class KeyWatches implements Watcher {

    interface Listener {

        void childrenChanged();

        /** The watch on a child has fired, or could not be set. */
        void nodeChanged(String name);

        void watchFailed(Code code);
    }

    private final String parent;
    private final Session session;
    private final StateLock lock;
    private final Listener listener;
    private final Map<String, Optional<Session.Content>> watched = new HashMap<>();

    KeyWatches(String keyPath, Session session, StateLock lock, Listener listener) {
        this.parent = keyPath + "/";
        this.session = session;
        this.lock = lock;
        this.listener = listener;
    }

    boolean isEmpty() {
        return watched.isEmpty();
    }

    Session.@Nullable Content contentOf(String name) {
        return watched.getOrDefault(name, Optional.empty()).orElse(null);
    }

    /** Sets and removes watches so that just these children have one. */
    void watchOnly(Set<String> names) {
        watched.keySet().removeIf(name -> {
            boolean unwanted = !names.contains(name);
            if (unwanted) {
                session.unwatch(parent + name);
            }
            return unwanted;
        });
        for (String name : names) {
            if (watched.putIfAbsent(name, Optional.empty()) == null) {
                session.read(parent + name, this, reply -> answered(name, reply));
            }
        }
    }

    @Override
    public void process(WatchedEvent event) {
        if (event.getType() == Event.EventType.None) {
            return;
        }
        lock.run(() -> {
            if (session.phase() == Session.Phase.ENDED) {
                return;
            }
            if (event.getPath().startsWith(parent)) {
                fired(event.getPath().substring(parent.length()));
            } else {
                listener.childrenChanged();
            }
        });
    }

    private void answered(String name, Session.Reply<Session.Content> reply) {
        if (reply.isOk()) {
            watched.replace(name, Optional.of(reply.get()));
        } else {
            fired(name);
            if (reply.code() != Code.NONODE) {
                listener.watchFailed(reply.code());
            }
        }
    }

    private void fired(String name) {
        watched.remove(name);
        listener.nodeChanged(name);
    }
}
