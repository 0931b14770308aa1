package io.github.zklock;

import org.jspecify.annotations.Nullable;

/** The thread was interrupted while it waited. Its interrupt flag is set again. */
public class LockInterruptedException extends LockException {

    private static final long serialVersionUID = 1;

    /** Creates the failure for {@code key}. */
    public LockInterruptedException(String key, String message, @Nullable Throwable cause) {
        super(key, message, cause);
    }
}
