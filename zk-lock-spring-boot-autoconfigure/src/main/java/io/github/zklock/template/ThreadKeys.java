package io.github.zklock.template;

import io.github.zklock.engine.call.CallerThread;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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
    private final Map<String, ThreadKey> keys = new HashMap<>(4);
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
            for (ThreadKey key : ofTemplate.keys.values()) {
                if (key.isInUse()) {
                    visitor.accept(key.tenure);
                }
            }
        }
    }

    boolean isCurrentThread() {
        return thread.equals(Thread.currentThread());
    }

    String threadName() {
        return thread.getName();
    }

    boolean holdsAny() {
        return !keys.isEmpty() && keys.values().stream().anyMatch(ThreadKey::isInUse);
    }

    @Nullable
    ThreadKey get(String key) {
        return keys.get(key);
    }

    /** Takes over one use of {@code tenure}, and returns the thread's key with its first user. */
    ThreadKey add(Tenure tenure) {
        if (keys.isEmpty()) {
            next = FIRST.get();
            FIRST.set(this);
        }
        ThreadKey key = new ThreadKey(tenure);
        keys.put(tenure.grant.key(), key);
        if (keys.size() > pruneAbove) {
            keys.values().removeIf(held -> !held.isInUse());
            pruneAbove = 2 * keys.size();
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
                if (isCurrentThread() && keys.remove(key.tenure.grant.key(), key) && keys.isEmpty()) {
                    unlink();
                }
            }
        }
        return unused;
    }

    private void unlink() {
        ThreadKeys first = FIRST.get();
        if (equals(first)) {
            FIRST.set(next);
        }
        for (ThreadKeys other = first; other != null; other = other.next) {
            if (equals(other.next)) {
                other.next = next;
            }
        }
        next = null;
    }
}
