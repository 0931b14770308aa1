package io.github.zklock.bench.servers;

import io.github.zklock.testbed.Ensemble;
import io.github.zklock.testbed.Loopback;
import io.github.zklock.testbed.Relay;
import io.github.zklock.testbed.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.zookeeper.KeeperException;

/** A running ZooKeeper ensemble with fsync on, and the Redis servers that peers have asked for. */
public final class Site implements AutoCloseable {

    /** The reaper would work off one peer's containers during the next peer's turn. The janitor removes them instead. */
    private static final String NO_REAPER = "-Dznode.container.checkIntervalMs=" + Integer.MAX_VALUE;

    private final Ensemble ensemble;
    private final List<Server> entrances;
    private final Janitor janitor;
    private final Map<List<String>, RedisServer> redisServers = new HashMap<>();
    private final Map<Integer, Relay> relays = new HashMap<>();
    private Topology topology;

    /** Starts the servers, and waits until they serve. */
    public Site(Topology topology, List<String> extraJvmOptions) throws IOException {
        List<String> jvmOptions = new ArrayList<>(List.of("-Xms1g", "-Xmx1g", NO_REAPER));
        jvmOptions.addAll(extraJvmOptions);
        boolean alone = topology.servers == 1;
        this.topology = topology;
        this.ensemble = (alone ? Ensemble.ofOne() : Ensemble.ofThree())
                .jvmOptions(jvmOptions)
                .start();
        this.entrances = alone ? ensemble.servers() : ensemble.followers();
        this.janitor = new Janitor(entrances.get(0).directAddress());
    }

    /** Changes to {@code wanted} if the running servers will do for it, and says whether they do. */
    public boolean adapt(Topology wanted) {
        boolean fits = wanted.servers == topology.servers;
        if (fits) {
            topology = wanted;
        }
        return fits;
    }

    /** The server for the client with this number: always the same one, and never the leader of three. */
    public String zooKeeper(int client) {
        return route(entrances.get(client % entrances.size()).port());
    }

    /** The address of a Redis with these command-line settings. It starts on first use. */
    public String redis(List<String> settings) throws IOException, MissingServerException {
        RedisServer server = redisServers.get(settings);
        if (server == null) {
            server = new RedisServer(settings);
            redisServers.put(settings, server);
        }
        return "redis://" + route(server.awaitPort());
    }

    public Counters counters() {
        long requests = 0;
        Duration cpu = Duration.ZERO;
        String status = "";
        for (Server server : ensemble.servers()) {
            status = server.ask("srvr");
            requests += field(status, "Received");
            cpu = cpu.plus(ProcessHandle.of(server.process().pid())
                    .flatMap(process -> process.info().totalCpuDuration())
                    .orElseThrow());
        }
        return new Counters(requests, field(status, "Zxid"), field(status, "Node count"), cpu);
    }

    /** Deletes every node. Close the clients first. */
    public void clear() throws KeeperException, InterruptedException {
        janitor.clear();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        try (ensemble) {
            relays.values().forEach(Relay::close);
            for (RedisServer server : redisServers.values()) {
                server.close();
            }
            janitor.close();
        }
    }

    private String route(int port) {
        if (topology.oneWayDelay().isZero()) {
            return Loopback.address(port);
        }
        Relay relay = relays.computeIfAbsent(port, Relay::to);
        relay.delay(topology.oneWayDelay());
        return relay.address();
    }

    private static long field(String status, String name) {
        Matcher line = Pattern.compile("(?m)^" + name + ": (\\w+)$").matcher(status);
        if (!line.find()) {
            throw new IllegalStateException("A ZooKeeper server does not report \"" + name + "\": " + status);
        }
        return Long.decode(line.group(1));
    }
}
