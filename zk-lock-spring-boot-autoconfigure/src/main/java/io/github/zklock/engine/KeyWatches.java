package io.github.zklock.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;

/** The watches below one key. Nobody else in the engine watches these paths, so this map is their whole count. */
final class KeyWatches implements Watcher {

    interface Listener {

        /** A watch on {@code path} has fired, or could not be set because the node is gone. */
        void changed(String path);

        void watchFailed(Code code);
    }

    private final Session session;
    private final StateLock lock;
    private final Listener listener;
    private final Map<String, Optional<Session.Content>> watched = new HashMap<>();

    KeyWatches(Session session, StateLock lock, Listener listener) {
        this.session = session;
        this.lock = lock;
        this.listener = listener;
    }

    boolean isEmpty() {
        return watched.isEmpty();
    }

    Optional<Session.Content> contentOf(String path) {
        return watched.getOrDefault(path, Optional.empty());
    }

    /** Sets and removes watches so that just these nodes have one. */
    void watchOnly(Set<String> paths) {
        watched.keySet().removeIf(path -> {
            boolean unwanted = !paths.contains(path);
            if (unwanted) {
                session.unwatch(path);
            }
            return unwanted;
        });
        for (String path : paths) {
            if (watched.putIfAbsent(path, Optional.empty()) == null) {
                session.read(path, this, reply -> answered(path, reply));
            }
        }
    }

    @Override
    public void process(WatchedEvent event) {
        if (event.getType() != Event.EventType.None) {
            lock.run(() -> fired(event.getPath()));
        }
    }

    private void answered(String path, Session.Reply<Session.Content> reply) {
        if (reply.isOk()) {
            watched.replace(path, Optional.of(reply.get()));
        } else {
            fired(path);
            if (reply.code() != Code.NONODE) {
                listener.watchFailed(reply.code());
            }
        }
    }

    private void fired(String path) {
        watched.remove(path);
        if (session.phase() != Session.Phase.ENDED) {
            listener.changed(path);
        }
    }
}
