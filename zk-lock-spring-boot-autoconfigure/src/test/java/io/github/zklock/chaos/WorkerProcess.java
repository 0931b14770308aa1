package io.github.zklock.chaos;

import static java.util.stream.Collectors.joining;

import io.github.zklock.testbed.ChildJvm;
import io.github.zklock.testbed.Relay;
import io.github.zklock.testbed.Server;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** A {@link Worker} as the run sees it: its links to the servers, its process, and a journal for each of its lives. */
final class WorkerProcess implements AutoCloseable {

    private final String name;
    private final Plan plan;
    private final String databaseUrl;
    private final Consumer<String> log;
    private final SplittableRandom seeds;
    private final List<Relay> links;
    private final List<Path> journals = new ArrayList<>();
    private ChildJvm process;

    WorkerProcess(int number, Plan plan, List<Server> servers, String databaseUrl, Consumer<String> log) {
        this.name = "worker-" + number;
        this.plan = plan;
        this.databaseUrl = databaseUrl;
        this.log = log;
        this.seeds = new SplittableRandom(plan.seed() + number);
        this.links = servers.stream().map(server -> Relay.to(server.port())).toList();
        start();
    }

    void start() {
        String life = name + "." + (journals.size() + 1);
        Path journal = plan.directory().resolve(life);
        journals.add(journal);
        process = ChildJvm.of(Worker.class)
                .args(
                        "--zk.connect-string="
                                + links.stream().map(Relay::address).collect(joining(",")),
                        "--chaos.database=" + databaseUrl,
                        "--chaos.journal=" + journal,
                        "--chaos.seed=" + seeds.nextLong(),
                        "--chaos.rate=" + plan.rate())
                .onLine(line -> log.accept(life + " " + line))
                .start();
    }

    ChildJvm process() {
        return process;
    }

    List<Relay> links() {
        return links;
    }

    Relay linkTo(Server server) {
        return links.get(server.id() - 1);
    }

    List<Path> journals() {
        return journals;
    }

    @Override
    public void close() {
        process.kill();
        links.forEach(Relay::close);
    }
}
