package io.github.zklock.engine.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import org.jspecify.annotations.Nullable;

/**
 * The one lock over an engine's state. Whoever brings news, be it a caller, a reply or the timer, takes one <em>step</em>
 * under it through a {@link Guarded}: it records the news, the engine works out the consequences, and once the lock is
 * free the same thread empties the {@link Outbox}. Nothing in a step blocks.
 *
 * <p>A step that throws may have left the state half changed, so the next one first has the engine start afresh. The
 * lock is a monitor because the JVM lets go of one even when no stack or heap is left.
 *
 * <p>The order of locks: Curator's and the ZooKeeper handle's own monitors, then this one, then the timer's and the
 * client's queues. So a step never calls Curator, and never closes a handle.
 */
public final class EngineLock {

    /** What the lock guards. */
    public interface Engine {

        /** Works out the consequences of a step. */
        void settle();

        /** Drops all state that {@code mishap} may have spoilt. If this throws too, it is called again. */
        void startAfresh(Throwable mishap);
    }

    /** Set with no call, for which there may be no stack. */
    volatile @Nullable Throwable mishap;

    @GuardedBy("this")
    private final Outbox outbox;

    @GuardedBy("this")
    private @Nullable Engine engine;

    public EngineLock(Outbox outbox) {
        this.outbox = outbox;
    }

    public synchronized void drive(Engine engine) {
        this.engine = engine;
    }

    /** The way to {@code state} for threads that do not hold the lock. */
    public <T> Guarded<T> guard(T state) {
        return new Guarded<>(this, state);
    }

    @GuardedBy("this")
    void beginStep() {
        Throwable earlier = mishap;
        if (earlier != null && engine != null) {
            engine.startAfresh(earlier);
            mishap = null;
        }
    }

    @GuardedBy("this")
    Outbox.@Nullable Item endStep() {
        if (engine != null) {
            engine.settle();
        }
        return outbox.takeAll();
    }

    void deliver(Outbox.@Nullable Item first) {
        for (Outbox.Item item = first; item != null; item = item.next) {
            try {
                item.action.run();
            } catch (VirtualMachineError noStackOrHeap) {
                // The rest goes back, with no call, for the next step to deliver.
                synchronized (this) {
                    Outbox.Item last = item;
                    while (last.next != null) {
                        last = last.next;
                    }
                    last.next = outbox.first;
                    outbox.last = outbox.last == null ? last : outbox.last;
                    outbox.first = item;
                }
                return;
            }
        }
    }
}
