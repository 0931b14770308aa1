package io.github.zklock.testbed;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Addresses on the loopback interface. */
public final class Loopback {

    /** The one host that the testbed listens on and connects to. */
    public static final String HOST = "127.0.0.1";

    // Below the ports that systems give to outgoing connections, so none is taken while its server restarts.
    private static final int FIRST_PORT = 10_000;
    private static final int LAST_PORT = 32_000;
    private static final int ATTEMPTS = 100;

    private static final Set<Integer> handedOut = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    /** A five-digit port that nobody listens on, and that this JVM has not been given before. */
    public static int freePort() {
        IOException refusal = null;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, LAST_PORT);
            if (handedOut.add(port)) {
                try (ServerSocket probe = new ServerSocket()) {
                    probe.bind(socketAddress(port));
                    return port;
                } catch (IOException taken) {
                    refusal = taken;
                }
            }
        }
        throw new IllegalStateException("Found no free port on " + HOST + ".", refusal);
    }

    /** {@code host:port}, as connect strings have it. */
    public static String address(int port) {
        return HOST + ":" + port;
    }

    @SuppressWarnings("AddressSelection") // A literal has one address.
    static InetSocketAddress socketAddress(int port) {
        return new InetSocketAddress(HOST, port);
    }
}
