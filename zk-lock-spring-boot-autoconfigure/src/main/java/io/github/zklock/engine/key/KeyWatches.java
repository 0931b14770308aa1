package io.github.zklock.engine.key;

import io.github.zklock.engine.wire.Content;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The books of the watches on one key's children. Nobody else in the engine watches them. */
final class KeyWatches {

    /** Each watched child, and what it held once the read that set the watch is answered. */
    private final Map<String, Optional<Content>> watched = new HashMap<>();

    private boolean inDoubt;

    boolean isEmpty() {
        return watched.isEmpty();
    }

    @Nullable
    Content contentOf(String name) {
        return watched.getOrDefault(name, Optional.empty()).orElse(null);
    }

    /** What to send so that just these children have a watch; {@code null} for nothing. */
    KeyRequest.@Nullable Watch watchOnly(Set<String> names) {
        List<String> set = new ArrayList<>(names);
        List<String> remove = new ArrayList<>(watched.keySet());
        remove.removeIf(names::contains);
        if (!inDoubt) {
            set.removeIf(watched::containsKey);
        }
        inDoubt = false;
        remove.forEach(watched::remove);
        set.forEach(name -> watched.putIfAbsent(name, Optional.empty()));
        return set.isEmpty() && remove.isEmpty() ? null : new KeyRequest.Watch(set, remove);
    }

    void read(String name, Content content) {
        watched.replace(name, Optional.of(content));
    }

    void fired(String name) {
        watched.remove(name);
    }

    /** The client sets its watches again on a new connection, but does not tell us if the server turns that down. */
    void reconnected() {
        inDoubt = true;
    }
}
