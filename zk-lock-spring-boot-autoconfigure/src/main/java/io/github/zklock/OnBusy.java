package io.github.zklock;

/** What a {@link ZkLock} method does when its key stays busy. An unreachable ZooKeeper is never "busy". */
public enum OnBusy {
    /** {@link #THROW}, or {@link #SKIP} with {@link ZkLock#holdAtLeast()}. */
    DEFAULT,
    /** Throws {@link LockTimeoutException}. */
    THROW,
    /** Returns nothing, {@code null}, or an empty {@code Optional}, future or publisher. */
    SKIP
}
