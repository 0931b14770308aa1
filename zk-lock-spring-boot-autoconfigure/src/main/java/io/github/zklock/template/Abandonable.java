package io.github.zklock.template;

/** A hold, as those see it who notice that its task has ended. */
interface Abandonable {

    /** Whether it is open and belongs to a thread. */
    boolean isAttached();

    /** Takes it from the calling thread, which is its own, and logs that. Its keys stay taken. */
    void abandon();
}
