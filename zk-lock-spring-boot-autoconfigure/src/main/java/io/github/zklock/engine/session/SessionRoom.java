package io.github.zklock.engine.session;

/**
 * Counts the bytes of the paths of our nodes. Closing a session deletes its nodes in one transaction, and one over 1 MB
 * can break the ensemble.
 */
public final class SessionRoom {

    public static final int MAX_BYTES = 512 * 1024;

    private int used;

    public boolean fits(long bytes) {
        return used + bytes <= MAX_BYTES;
    }

    public boolean isEmpty() {
        return used == 0;
    }

    public void take(int bytes) {
        used += bytes;
    }

    public void free(int bytes) {
        used -= bytes;
    }

    public void freeAll() {
        used = 0;
    }
}
