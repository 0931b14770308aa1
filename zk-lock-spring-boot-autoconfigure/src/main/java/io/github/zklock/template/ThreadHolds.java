package io.github.zklock.template;

import io.github.zklock.engine.call.CallerThread;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one thread holds through one template. Only that thread changes it: a key that was released on another
 * thread is dropped some time later. A thread that holds nothing keeps nothing.
 */
final class ThreadHolds {

    /** Shared by all templates, because a commit must see every hold of its thread. */
    private static final ThreadLocal<@Nullable ThreadHolds> FIRST = new ThreadLocal<>();

    final CallerThread owner = new CallerThread();

    private final Thread thread = Thread.currentThread();
    private final ZkLockTemplate template;
    private final Map<String, Tenure> tenures = new HashMap<>(4);
    private @Nullable Map<Object, Deque<Hold>> viewHolds;
    private @Nullable ThreadHolds next;
    private int pruneAbove = 16;

    private ThreadHolds(ZkLockTemplate template) {
        this.template = template;
    }

    /** The calling thread's holds. A new set becomes the thread's with its first key. */
    static ThreadHolds of(ZkLockTemplate template) {
        for (ThreadHolds holds = FIRST.get(); holds != null; holds = holds.next) {
            if (holds.template.equals(template)) {
                return holds;
            }
        }
        return new ThreadHolds(template);
    }

    /** Visits every key that the calling thread holds. */
    static void forEachOfThread(Consumer<Tenure> visitor) {
        for (ThreadHolds holds = FIRST.get(); holds != null; holds = holds.next) {
            for (Tenure tenure : holds.tenures.values()) {
                if (tenure.isInUse()) {
                    visitor.accept(tenure);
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

    @Nullable
    Tenure get(String key) {
        return tenures.get(key);
    }

    void add(Tenure tenure) {
        if (tenures.isEmpty()) {
            next = FIRST.get();
            FIRST.set(this);
        }
        tenures.put(tenure.grant.key(), tenure);
        if (tenures.size() > pruneAbove) {
            tenures.values().removeIf(held -> !held.isInUse() && !held.equals(tenure));
            pruneAbove = 2 * tenures.size();
        }
    }

    void remove(Tenure tenure) {
        if (isCurrentThread() && tenures.remove(tenure.grant.key(), tenure) && tenures.isEmpty()) {
            unlink();
        }
    }

    /** Lets the thread re-enter, and check before a commit, a call's keys until the returned step is run. */
    Runnable borrow(List<Tenure> ofCall) {
        List<Tenure> borrowed = new ArrayList<>(ofCall.size());
        for (Tenure tenure : ofCall) {
            Tenure own = get(tenure.grant.key());
            if (own == null || !own.isInUse()) {
                add(tenure);
                borrowed.add(tenure);
            }
        }
        return () -> borrowed.forEach(this::remove);
    }

    /** The open holds that the thread took through equal {@code Lock} views, innermost first. */
    Deque<Hold> holdsOfView(Object view) {
        if (viewHolds == null) {
            viewHolds = new HashMap<>(4);
        }
        return viewHolds.computeIfAbsent(view, absent -> new ArrayDeque<>(2));
    }

    @Nullable
    Hold popHoldOfView(Object view) {
        Deque<Hold> holds = holdsOfView(view);
        Hold innermost = holds.poll();
        if (holds.isEmpty() && viewHolds != null) {
            viewHolds.remove(view);
        }
        return innermost;
    }

    private void unlink() {
        ThreadHolds first = FIRST.get();
        if (equals(first)) {
            FIRST.set(next);
        }
        for (ThreadHolds holds = first; holds != null; holds = holds.next) {
            if (equals(holds.next)) {
                holds.next = next;
            }
        }
        next = null;
    }
}
