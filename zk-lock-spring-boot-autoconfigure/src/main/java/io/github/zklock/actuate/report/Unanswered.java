package io.github.zklock.actuate.report;

import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/** ZooKeeper was silent or refused. */
public final class Unanswered extends Exception {

    private static final long serialVersionUID = 1;

    private final String reason;

    Unanswered(String reason, @Nullable Throwable cause) {
        super(reason, cause);
        this.reason = reason;
    }

    /** A sentence for the operator. */
    @Override
    public String getMessage() {
        return reason;
    }

    boolean isConnectionLoss() {
        return getCause() instanceof KeeperException.ConnectionLossException;
    }
}
