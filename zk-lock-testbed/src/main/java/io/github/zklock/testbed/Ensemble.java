package io.github.zklock.testbed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/** Real ZooKeeper server processes on loopback, with their data in a temporary directory. */
public final class Ensemble implements AutoCloseable {

    /** How long a follower keeps calling a new leader that does not listen yet. */
    private static final Duration FOLLOWER_PATIENCE = Duration.ofSeconds(4);

    /** A system property that makes all servers run another release. It must include the testbed's own classes. */
    private static final String SERVER_CLASS_PATH = "testbed.server.classpath";

    private final Path directory;
    private final List<Server> servers = new ArrayList<>();
    private final List<Relay> relays = new ArrayList<>();

    private Ensemble(Path directory) {
        this.directory = directory;
    }

    /** Describes one standalone server. */
    public static Builder ofOne() {
        return new Builder(1);
    }

    /** Describes three servers. */
    public static Builder ofThree() {
        return new Builder(3);
    }

    public List<Server> servers() {
        return List.copyOf(servers);
    }

    /** Every server's address, through the relays where there are some. */
    public String connectString() {
        return servers.stream().map(Server::address).collect(joining(","));
    }

    /** Every server's address, past the relays. */
    public String directConnectString() {
        return servers.stream().map(Server::directAddress).collect(joining(","));
    }

    /** Waits until exactly one server says that it leads, or stands alone, and returns it. */
    public Server leader() {
        return Patience.find(Patience.FOR_A_PROCESS, this::findLeader, () -> "No server leads: " + servers);
    }

    /** Every server but the {@link #leader()}. */
    public List<Server> followers() {
        Server leader = leader();
        return servers.stream().filter(server -> server != leader).toList();
    }

    /** Waits until every server serves clients. */
    public void awaitServing() {
        servers.forEach(Server::awaitServing);
    }

    /** Heals every link, restarts the dead servers, and waits until all serve. */
    public void heal() {
        relays.forEach(Relay::heal);
        servers.stream().filter(server -> !server.process().isAlive()).forEach(Server::restart);
        awaitServing();
    }

    /** Kills the servers and deletes their data. */
    @Override
    public void close() {
        servers.forEach(Server::kill);
        relays.forEach(Relay::close);
        if (Files.exists(directory)) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Optional<Server> findLeader() {
        List<Server> leaders = servers.stream()
                .filter(server ->
                        server.mode().filter(mode -> !mode.equals("follower")).isPresent())
                .toList();
        return leaders.size() == 1 ? Optional.of(leaders.get(0)) : Optional.empty();
    }

    private void launch(Builder plan) throws IOException {
        // routes[a][b] is where server a reaches server b, and routes[b][b] where b listens.
        PeerPorts[][] routes = new PeerPorts[plan.size][plan.size];
        for (int to = 0; to < plan.size; to++) {
            PeerPorts own = PeerPorts.free();
            for (int from = 0; from < plan.size; from++) {
                routes[from][to] = plan.relayPeers && from != to ? PeerPorts.free() : own;
            }
        }
        for (int index = 0; index < plan.size; index++) {
            servers.add(launchServer(plan, index + 1, routes[index]));
        }
        for (int from = 0; plan.relayPeers && from < plan.size; from++) {
            for (int to = 0; to < plan.size; to++) {
                if (from != to) {
                    relayPeers(routes, from, to);
                }
            }
        }
    }

    private Server launchServer(Builder plan, int id, PeerPorts[] peers) throws IOException {
        Path data = Files.createDirectory(directory.resolve("server-" + id));
        Files.writeString(data.resolve("myid"), Integer.toString(id));
        int port = Loopback.freePort();
        Properties config = new Properties();
        config.putAll(plan.config);
        config.setProperty("dataDir", data.toString());
        config.setProperty("clientPortAddress", Loopback.HOST);
        config.setProperty("clientPort", Integer.toString(port));
        for (int peer = 0; peers.length > 1 && peer < peers.length; peer++) {
            config.setProperty(
                    "server." + (peer + 1), Loopback.address(peers[peer].quorum()) + ":" + peers[peer].election());
        }
        Path file = data.resolve("zoo.cfg");
        try (Writer out = Files.newBufferedWriter(file, ISO_8859_1)) {
            config.store(out, null);
        }
        ChildJvm.Builder command = ChildJvm.of(plan.mainClass)
                .classPath(plan.classPath)
                .jvmOptions(plan.jvmOptions)
                .quietLogging()
                .property("zookeeper.jmx.log4j.disable", "true")
                .args(file.toString());
        return new Server(id, port, command, plan.relayClients ? keep(Relay.to(port)) : null);
    }

    private void relayPeers(PeerPorts[][] routes, int from, int to) {
        // A server greets with its election address, and may be called back there. That call must be relayed too.
        String direct = Loopback.address(routes[from][from].election());
        String relayed = Loopback.address(routes[to][from].election());
        UnaryOperator<byte[]> redirect =
                bytes -> new String(bytes, ISO_8859_1).replace(direct, relayed).getBytes(ISO_8859_1);
        for (Relay link : List.of(
                keep(new Relay(routes[from][to].quorum(), routes[to][to].quorum(), UnaryOperator.identity())
                        .retryingFor(FOLLOWER_PATIENCE)),
                keep(new Relay(routes[from][to].election(), routes[to][to].election(), redirect)))) {
            servers.get(from).addPeerLink(link);
            servers.get(to).addPeerLink(link);
        }
    }

    private Relay keep(Relay relay) {
        relays.add(relay);
        return relay;
    }

    private record PeerPorts(int quorum, int election) {
        static PeerPorts free() {
            return new PeerPorts(Loopback.freePort(), Loopback.freePort());
        }
    }

    /** The servers' settings. They start as those of ZooKeeper's sample configuration, with fsync on. */
    public static final class Builder {

        private final int size;
        private final Properties config = new Properties();
        private List<String> jvmOptions = ChildJvm.FRUGAL;
        private final String classPath = System.getProperty(SERVER_CLASS_PATH, System.getProperty("java.class.path"));
        private Class<?> mainClass = QuorumPeerMain.class;
        private boolean relayClients;
        private boolean relayPeers;

        private Builder(int size) {
            this.size = size;
            config.setProperty("tickTime", "2000");
            config.setProperty("initLimit", "10");
            config.setProperty("syncLimit", "5");
            config.setProperty("maxClientCnxns", "0");
            config.setProperty("admin.enableServer", "false");
            config.setProperty("4lw.commands.whitelist", "*");
        }

        /** Sets the tick. Servers grant sessions of 2 to 20 ticks. */
        public Builder tick(Duration tick) {
            return set("tickTime", Long.toString(tick.toMillis()));
        }

        /** Sets whether a write waits for the disk. */
        public Builder fsync(boolean fsync) {
            return set("forceSync", fsync ? "yes" : "no");
        }

        /** Sets a line of {@code zoo.cfg}. The server makes an unknown one the system property {@code zookeeper.name}. */
        public Builder set(String name, String value) {
            config.setProperty(name, value);
            return this;
        }

        /** Replaces {@link ChildJvm#FRUGAL}. */
        public Builder jvmOptions(List<String> jvmOptions) {
            this.jvmOptions = List.copyOf(jvmOptions);
            return this;
        }

        /** Sets a system property of the servers. */
        public Builder property(String name, String value) {
            return jvmOptions(Stream.concat(jvmOptions.stream(), Stream.of("-D" + name + "=" + value))
                    .toList());
        }

        /** Starts each server through another class, which is given the path of its {@code zoo.cfg}. */
        public Builder mainClass(Class<?> mainClass) {
            this.mainClass = mainClass;
            return this;
        }

        /** Puts a relay in front of each client port: {@link Server#clientLink()}. */
        public Builder relayClients() {
            relayClients = true;
            return this;
        }

        /** Puts relays between the servers: {@link Server#isolate()}. */
        public Builder relayPeers() {
            relayPeers = true;
            return this;
        }

        /** Starts the servers, and waits until all serve. */
        public Ensemble start() {
            try {
                Ensemble ensemble = new Ensemble(Files.createTempDirectory("zk-lock-testbed"));
                try {
                    ensemble.launch(this);
                    ensemble.awaitServing();
                    return ensemble;
                } catch (IOException | RuntimeException e) {
                    ensemble.close();
                    throw e;
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
