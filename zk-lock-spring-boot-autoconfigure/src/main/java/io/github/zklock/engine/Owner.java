package io.github.zklock.engine;

import org.jspecify.annotations.Nullable;

/** The thread that made it, as deadlock detection sees it. It serves one engine, whose state lock guards it. */
public final class Owner {

    final Thread thread = Thread.currentThread();

    int keysHeld;

    @Nullable
    Acquisition waitingFor;
}
