package io.github.zklock.testbed;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Addresses on the loopback interface. */
public final class Loopback {

    /** The one host that the testbed listens on and connects to. */
    public static final String HOST = "127.0.0.1";

    // Below the ports that systems give to outgoing connections, so none is taken while its server restarts.
    private static final int FIRST_PORT = 10_000;
    private static final int LAST_PORT = 32_000;
    private static final int BLOCK = 100;
    private static final int ATTEMPTS = 100;

    /** A JVM owns a block of ports for as long as it listens on the first, so tests in other JVMs keep out of it. */
    @SuppressWarnings("ModifiedButNotUsed") // An unreachable socket would be closed.
    private static final List<ServerSocket> claims = new ArrayList<>();

    private static final Deque<Integer> unused = new ArrayDeque<>();

    private Loopback() {}

    /** A five-digit port that nobody listens on, and that no running JVM has been given before. */
    public static synchronized int freePort() {
        IOException refusal = null;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try {
                if (unused.isEmpty()) {
                    claimBlock();
                }
                int port = unused.remove();
                listenOn(port).close();
                return port;
            } catch (IOException taken) {
                refusal = taken;
            }
        }
        throw new IllegalStateException("Found no free port on " + HOST + ".", refusal);
    }

    private static void claimBlock() throws IOException {
        int first = BLOCK * ThreadLocalRandom.current().nextInt(FIRST_PORT / BLOCK, LAST_PORT / BLOCK);
        claims.add(listenOn(first));
        IntStream.range(first + 1, first + BLOCK).forEach(unused::add);
    }

    private static ServerSocket listenOn(int port) throws IOException {
        return new ServerSocket(port, 1, socketAddress(port).getAddress());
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
