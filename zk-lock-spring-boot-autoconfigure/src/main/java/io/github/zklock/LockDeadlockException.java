package io.github.zklock;

/** The wait could only have timed out: threads of this instance wait for each other. */
public class LockDeadlockException extends LockException {

    private static final long serialVersionUID = 1;

    /** Creates the failure for {@code key}. */
    public LockDeadlockException(String key, String message) {
        super(key, message, null);
    }
}
