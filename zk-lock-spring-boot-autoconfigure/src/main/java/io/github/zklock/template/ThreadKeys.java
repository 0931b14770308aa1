package io.github.zklock.template;

import io.github.zklock.engine.call.CallerThread;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one thread holds through one template. Only that thread changes it: a key that was released on another
 * thread is dropped some time later. A thread that holds nothing keeps nothing.
 */
final class ThreadKeys {

    /** Shared by all templates, because a commit must see every key of its thread. */
    private static final ThreadLocal<@Nullable ThreadKeys> FIRST = new ThreadLocal<>();

    final CallerThread owner = new CallerThread();

    /** Numbers the {@link LentKeys} of this thread. */
    long callsLentTo;

    private final Thread thread = Thread.currentThread();
    private final Releaser releaser;

    /** Most threads have one key at a time, and never need {@link #others}. */
    private @Nullable ThreadKey first;

    private Map<String, ThreadKey> others = Map.of();
    private @Nullable ThreadKeys next;
    private int pruneAbove = 16;

    private ThreadKeys(Releaser releaser) {
        this.releaser = releaser;
    }

    /** The calling thread's keys of the template with that releaser. A new set becomes the thread's with its first key. */
    static ThreadKeys of(Releaser releaser) {
        for (ThreadKeys keys = FIRST.get(); keys != null; keys = keys.next) {
            if (keys.releaser.equals(releaser)) {
                return keys;
            }
        }
        return new ThreadKeys(releaser);
    }

    /** Visits every key that the calling thread holds. */
    static void forEachOfThread(Consumer<Tenure> visitor) {
        for (ThreadKeys ofTemplate = FIRST.get(); ofTemplate != null; ofTemplate = ofTemplate.next) {
            ofTemplate.inUse().forEach(key -> visitor.accept(key.tenure));
        }
    }

    boolean isCurrentThread() {
        return thread.equals(Thread.currentThread());
    }

    String threadName() {
        return thread.getName();
    }

    boolean holdsAny() {
        return !isEmpty() && inUse().findAny().isPresent();
    }

    @Nullable
    ThreadKey get(String key) {
        return first != null && first.name().equals(key) ? first : others.get(key);
    }

    /** Takes over one use of {@code tenure}, and returns the thread's key with its first user. */
    ThreadKey add(Tenure tenure) {
        if (isEmpty()) {
            next = FIRST.get();
            FIRST.set(this);
        }
        ThreadKey key = new ThreadKey(tenure);
        if (first == null ? others.isEmpty() : first.name().equals(key.name())) {
            first = key;
            return key;
        }
        others = others.isEmpty() ? new HashMap<>() : others;
        others.put(key.name(), key);
        if (others.size() > pruneAbove) {
            others.values().removeIf(held -> !held.isInUse());
            pruneAbove = 2 * others.size();
        }
        return key;
    }

    /** Takes one user off each key, and returns the tenures that the thread has no more use for, to be dropped. */
    List<Tenure> leave(Collection<ThreadKey> used) {
        List<Tenure> unused = List.of();
        for (ThreadKey key : used) {
            if (key.leave()) {
                unused = unused.isEmpty() ? new ArrayList<>(used.size()) : unused;
                unused.add(key.tenure);
                if (!key.tenure.hasOneUser() && key.tenure.call.wasMadeOn(thread)) {
                    releaser.disown(key.tenure);
                }
                if (isCurrentThread() && remove(key) && isEmpty()) {
                    unlink();
                }
            }
        }
        return unused;
    }

    boolean isEmpty() {
        return first == null && others.isEmpty();
    }

    private Stream<ThreadKey> inUse() {
        return Stream.concat(Stream.ofNullable(first), others.values().stream()).filter(ThreadKey::isInUse);
    }

    private boolean remove(ThreadKey key) {
        if (key.equals(first)) {
            first = null;
            return true;
        }
        return !others.isEmpty() && others.remove(key.name(), key);
    }

    private void unlink() {
        ThreadKeys head = FIRST.get();
        if (equals(head)) {
            FIRST.set(next);
        }
        for (ThreadKeys other = head; other != null; other = other.next) {
            if (equals(other.next)) {
                other.next = next;
            }
        }
        next = null;
    }
}
