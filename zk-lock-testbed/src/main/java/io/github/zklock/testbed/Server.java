package io.github.zklock.testbed;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.common.X509Exception;
import org.jspecify.annotations.Nullable;

/** One ZooKeeper server process of an {@link Ensemble}. Its ports and data outlast a restart. */
public final class Server {

    private static final int ANSWER_MILLIS = 2000;

    private final int id;
    private final int port;
    private final ChildJvm.Builder command;
    private final @Nullable Relay clientLink;
    private final List<Relay> peerLinks = new ArrayList<>();
    private volatile ChildJvm process;

    Server(int id, int port, ChildJvm.Builder command, @Nullable Relay clientLink) {
        this.id = id;
        this.port = port;
        this.command = command;
        this.clientLink = clientLink;
        this.process = command.start();
    }

    /** Its number in the ensemble, from 1. */
    public int id() {
        return id;
    }

    /** The port on which the process itself serves clients. */
    public int port() {
        return port;
    }

    /** {@code host:port} for clients: that of the relay where there is one. */
    public String address() {
        return clientLink == null ? directAddress() : clientLink.address();
    }

    /** {@code host:port} past any relay. */
    public String directAddress() {
        return Loopback.address(port);
    }

    /** The relay in front of the client port. */
    public Relay clientLink() {
        if (clientLink == null) {
            throw new IllegalStateException("This ensemble was started without relayClients().");
        }
        return clientLink;
    }

    /** The relays between this server and the others, in both directions. */
    public List<Relay> peerLinks() {
        if (peerLinks.isEmpty()) {
            throw new IllegalStateException("This ensemble was started without relayPeers(), or has one server.");
        }
        return List.copyOf(peerLinks);
    }

    /** Cuts this server off from the others without a sign: it goes on answering its clients until it notices. */
    public void isolate() {
        peerLinks().forEach(Relay::stall);
    }

    /** Heals the links to the other servers. */
    public void rejoin() {
        peerLinks().forEach(Relay::heal);
    }

    /** The present process, for signals and its output. */
    public ChildJvm process() {
        return process;
    }

    /** {@code kill -9}. */
    public void kill() {
        process.kill();
    }

    /** Kills the process if it runs, starts another, and returns at once. */
    public void restart() {
        process.kill();
        process = command.start();
    }

    /** {@code leader}, {@code follower} or {@code standalone}; empty while it serves no clients. */
    public Optional<String> mode() {
        return ask("srvr")
                .lines()
                .filter(line -> line.startsWith("Mode: "))
                .map(line -> line.substring("Mode: ".length()))
                .findFirst();
    }

    /** Waits until it serves clients. */
    public void awaitServing() {
        Patience.find(
                Patience.FOR_A_PROCESS,
                () -> {
                    if (!process.isAlive()) {
                        throw new IllegalStateException(this + " has ended:\n" + process.output());
                    }
                    return mode();
                },
                () -> this + " does not serve:\n" + process.output());
    }

    /** The answer to a four-letter command such as {@code mntr}; empty when the server gives none. */
    public String ask(String fourLetterWord) {
        try {
            return FourLetterWordMain.send4LetterWord(Loopback.HOST, port, fourLetterWord, false, ANSWER_MILLIS);
        } catch (IOException | X509Exception.SSLContextException down) {
            return "";
        }
    }

    @Override
    public String toString() {
        return "Server " + id + " at " + directAddress();
    }

    void addPeerLink(Relay link) {
        peerLinks.add(link);
    }
}
