package io.github.zklock.engine.wire;

import java.util.Objects;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** A request's outcome. The value is there when the code is {@code OK}, and for a refused transaction. */
public record Reply<T>(Code code, @Nullable T value) {

    public boolean isOk() {
        return code == Code.OK;
    }

    /** Whether the fault is a passing one, after which a write may or may not have happened. */
    public boolean isLost() {
        return switch (code) {
            case CONNECTIONLOSS,
                    SESSIONEXPIRED,
                    SESSIONMOVED,
                    UNKNOWNSESSION,
                    OPERATIONTIMEOUT,
                    REQUESTTIMEOUT,
                    THROTTLEDOP,
                    NOTREADONLY,
                    AUTHFAILED -> true;
            default -> false;
        };
    }

    public T get() {
        return Objects.requireNonNull(value);
    }
}
