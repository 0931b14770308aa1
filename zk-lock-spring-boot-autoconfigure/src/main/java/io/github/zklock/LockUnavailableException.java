package io.github.zklock;

import org.jspecify.annotations.Nullable;

/** ZooKeeper was unreachable or refused, so nobody knows whether the key is busy. */
public class LockUnavailableException extends LockException {

    private static final long serialVersionUID = 1;

    /** Creates the failure for {@code key}. */
    public LockUnavailableException(String key, String message, @Nullable Throwable cause) {
        super(key, message, cause);
    }
}
