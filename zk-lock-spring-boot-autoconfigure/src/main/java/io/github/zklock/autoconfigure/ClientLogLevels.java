package io.github.zklock.autoconfigure;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggerConfiguration;
import org.springframework.boot.logging.LoggingSystem;

/**
 * Default levels for ZooKeeper's loggers. Left alone, they print the whole class path at start-up, and a stack trace
 * for each attempt to connect, about one a second, for as long as an outage lasts.
 */
final class ClientLogLevels {

    private ClientLogLevels() {}

    static void applyTo(LoggingSystem logging) {
        lower(logging, "org.apache.zookeeper.ClientCnxn", LogLevel.ERROR);
        lower(logging, "org.apache.zookeeper.ClientCnxnSocketNetty", LogLevel.ERROR);
        lower(logging, "org.apache.zookeeper.client.StaticHostProvider", LogLevel.OFF);
        // The embedded server warns about a limit that only a system property can set.
        lower(logging, "org.apache.zookeeper.server.ServerCnxnFactory", LogLevel.ERROR);
        lower(logging, "org.apache.zookeeper", LogLevel.WARN);
        lower(logging, "org.apache.curator.framework.imps", LogLevel.WARN);
    }

    /** A level that the application set stays, as does one that it inherits, unless that is INFO or WARN. */
    private static void lower(LoggingSystem logging, String name, LogLevel level) {
        Logger logger = LoggerFactory.getLogger(name);
        LoggerConfiguration configuration = logging.getLoggerConfiguration(name);
        boolean chosen = configuration != null && configuration.getConfiguredLevel() != null;
        if (!chosen && logger.isWarnEnabled() && !logger.isDebugEnabled()) {
            logging.setLogLevel(name, level);
        }
    }
}
