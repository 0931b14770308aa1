package io.github.zklock.testbed;

import static java.nio.charset.Charset.defaultCharset;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Three ZooKeeper servers on fixed loopback ports, whose leader a person can kill from the terminal. */
public final class LocalEnsemble {

    private static final List<String> USUAL_PORTS = List.of("2181", "2182", "2183");
    private static final String HELP = "Type kill (the leader), heal (restart the dead), status or quit.";

    private final Ensemble ensemble;
    private final List<Relay> doors = new ArrayList<>();

    private LocalEnsemble(Ensemble ensemble) {
        this.ensemble = ensemble;
    }

    /** Takes three client ports, or none for the usual ones. */
    public static void main(String[] args) throws IOException {
        List<String> ports = args.length == 0 ? USUAL_PORTS : List.of(args);
        if (ports.size() != USUAL_PORTS.size()) {
            throw new IllegalArgumentException("Give three ports or none, not " + ports + ".");
        }
        System.out.println("Starting three ZooKeeper servers...");
        Ensemble ensemble = Ensemble.ofThree().start();
        Runtime.getRuntime().addShutdownHook(new Thread(ensemble::close));
        LocalEnsemble console = new LocalEnsemble(ensemble);
        console.listenOn(ports);
        console.obey(new BufferedReader(new InputStreamReader(System.in, defaultCharset())));
    }

    /** The servers pick free ports, so a relay stands at each fixed one. */
    private void listenOn(List<String> ports) {
        for (Server server : ensemble.servers()) {
            int port = Integer.parseInt(ports.get(server.id() - 1));
            try {
                doors.add(new Relay(port, server.port(), UnaryOperator.identity()));
            } catch (UncheckedIOException taken) {
                throw new IllegalStateException(
                        "Port " + port + " is taken. Stop what listens there, such as a shop with its embedded server.",
                        taken);
            }
        }
    }

    private void obey(BufferedReader input) throws IOException {
        printStatus();
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            switch (line.strip().toLowerCase(Locale.ROOT)) {
                case "kill" -> killLeader();
                case "heal" -> ensemble.heal();
                case "status", "" -> {}
                case "quit" -> {
                    return;
                }
                default -> System.out.println("That is no command.");
            }
            printStatus();
        }
    }

    private void killLeader() {
        if (!hasQuorum()) {
            System.out.println("Nobody leads.");
            return;
        }
        Server leader = ensemble.leader();
        leader.kill();
        System.out.println("Killed server " + leader.id() + ".");
        if (hasQuorum()) {
            System.out.println("Server " + ensemble.leader().id() + " leads now.");
        } else {
            System.out.println("One server is no quorum: locks are unavailable until you heal.");
        }
    }

    private boolean hasQuorum() {
        return ensemble.servers().stream()
                        .filter(server -> server.process().isAlive())
                        .count()
                > 1;
    }

    private void printStatus() {
        for (Server server : ensemble.servers()) {
            String state = server.process().isAlive() ? server.mode().orElse("not serving") : "dead";
            System.out.println("  server " + server.id() + "  "
                    + doors.get(server.id() - 1).address() + "  " + state);
        }
        System.out.println(HELP);
    }
}
