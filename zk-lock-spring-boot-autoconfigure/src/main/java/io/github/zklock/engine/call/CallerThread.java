package io.github.zklock.engine.call;

import io.github.zklock.engine.Acquisition;
import org.jspecify.annotations.Nullable;

/** The thread that made it, as deadlock detection sees it. It serves one engine, whose lock guards it. */
public final class CallerThread {

    public final Thread thread = Thread.currentThread();

    public int keysHeld;

    public @Nullable Acquisition waitingFor;
}
