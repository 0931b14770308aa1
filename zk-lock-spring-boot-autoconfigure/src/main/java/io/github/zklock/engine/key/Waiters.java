package io.github.zklock.engine.key;

import java.util.AbstractCollection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** One key's local waiters, first come first. They are their own links, so that coming and going allocates nothing. */
final class Waiters extends AbstractCollection<Claimant> {

    private @Nullable Claimant first;
    private @Nullable Claimant last;
    private int size;

    @Nullable
    Claimant first() {
        return first;
    }

    void enter(Claimant claimant) {
        claimant.waiting = true;
        claimant.before = last;
        if (last == null) {
            first = claimant;
        } else {
            last.after = claimant;
        }
        last = claimant;
        size++;
    }

    void leave(Claimant claimant) {
        if (!claimant.waiting) {
            return;
        }
        if (claimant.before == null) {
            first = claimant.after;
        } else {
            claimant.before.after = claimant.after;
        }
        if (claimant.after == null) {
            last = claimant.before;
        } else {
            claimant.after.before = claimant.before;
        }
        claimant.waiting = false;
        claimant.before = null;
        claimant.after = null;
        size--;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public Iterator<Claimant> iterator() {
        return new Iterator<>() {
            private @Nullable Claimant next = first;

            @Override
            public boolean hasNext() {
                return next != null;
            }

            @Override
            public Claimant next() {
                Claimant waiter = next;
                if (waiter == null) {
                    throw new NoSuchElementException();
                }
                next = waiter.after;
                return waiter;
            }
        };
    }
}
