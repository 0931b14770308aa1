package io.github.zklock.bench.servers;

/** A peer's server is not installed. The peer is reported as missing, and the run goes on. */
public final class MissingServerException extends Exception {

    MissingServerException(String message, Throwable cause) {
        super(message, cause);
    }
}
