package io.github.zklock.chaos;

import io.github.zklock.testbed.Relay;
import io.github.zklock.testbed.Server;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What can go wrong. Each strikes and lasts for a while; {@link Cluster#heal} ends it. */
enum Fault {
    KILL_LEADER(blow -> blow.leader().kill()),
    KILL_FOLLOWER(blow -> blow.follower().kill()),
    KILL_ALL_SERVERS(blow -> blow.servers().forEach(Server::kill)),
    STOP_LEADER(blow -> blow.cluster().stop(blow.leader().process())),
    STOP_FOLLOWER(blow -> blow.cluster().stop(blow.follower().process())),
    ISOLATE_LEADER(blow -> blow.leader().isolate()),
    ISOLATE_FOLLOWER(blow -> blow.follower().isolate()),
    /** A lease that trusts the last successful write alone lasts too long after this one. */
    STALL_THEN_ISOLATE(Fault::stallThenIsolate),
    CUT_SERVER_LINKS(blow -> blow.anyServer().peerLinks().forEach(Relay::cut)),
    STALL_WORKER_LINKS(blow -> blow.worker().links().forEach(Relay::stall)),
    CUT_WORKER_LINKS(blow -> blow.worker().links().forEach(Relay::cut)),
    SWALLOW_REPLIES(blow -> blow.worker().links().forEach(Relay::swallowReplies)),
    DROP_CONNECTIONS(
            blow -> blow.cluster().workers().forEach(worker -> worker.links().forEach(Relay::dropConnections))),
    DELAY_WORKER_LINKS(blow -> blow.worker().links().forEach(link -> link.delay(Duration.ofMillis(100)))),
    KILL_WORKER(blow -> blow.worker().process().kill()),
    STOP_WORKER(blow -> blow.cluster().stop(blow.worker().process()));

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold no state.
    private final Consumer<Blow> action;

    Fault(Consumer<Blow> action) {
        this.action = action;
    }

    /** {@code choice} picks the victim where there are several. */
    void strike(Cluster cluster, int choice) {
        action.accept(new Blow(cluster, choice));
    }

    private static void stallThenIsolate(Blow blow) {
        Server follower = blow.follower();
        List<Relay> links = blow.cluster().workers().stream()
                .map(worker -> worker.linkTo(follower))
                .toList();
        links.forEach(Relay::stall);
        Sleep.forAtLeast(Worker.SESSION.multipliedBy(6).dividedBy(10));
        links.forEach(Relay::heal);
        Sleep.forAtLeast(Duration.ofMillis(20));
        follower.isolate();
    }

    private record Blow(Cluster cluster, int choice) {

        List<Server> servers() {
            return cluster.ensemble().servers();
        }

        Server leader() {
            return cluster.ensemble().leader();
        }

        Server follower() {
            return pick(cluster.ensemble().followers());
        }

        Server anyServer() {
            return pick(servers());
        }

        WorkerProcess worker() {
            return pick(cluster.workers());
        }

        private <T> T pick(List<T> victims) {
            return victims.get(Math.floorMod(choice, victims.size()));
        }
    }
}
