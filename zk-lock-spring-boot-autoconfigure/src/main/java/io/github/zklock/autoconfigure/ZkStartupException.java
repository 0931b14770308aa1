package io.github.zklock.autoconfigure;

import io.github.zklock.engine.format.Text;
import org.jspecify.annotations.Nullable;

/** A reason not to start, with what to do about it. */
final class ZkStartupException extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final String problem;
    private final String action;

    ZkStartupException(String problem, String action) {
        this(problem, action, null);
    }

    ZkStartupException(String problem, String action, @Nullable Throwable cause) {
        super(problem + " " + action, cause);
        this.problem = problem;
        this.action = action;
    }

    static ZkStartupException badValue(String property, Object value, String fault, String action) {
        return new ZkStartupException(property + " is " + Text.quote(value.toString()) + ", " + fault + ".", action);
    }

    String problem() {
        return problem;
    }

    String action() {
        return action;
    }
}
