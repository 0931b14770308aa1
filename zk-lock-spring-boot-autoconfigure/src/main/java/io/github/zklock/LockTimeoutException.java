package io.github.zklock;

/** The key stayed busy for the whole wait. */
public class LockTimeoutException extends LockException {

    private static final long serialVersionUID = 1;

    /** Creates the failure for {@code key}. */
    public LockTimeoutException(String key, String message) {
        super(key, message, null);
    }
}
