package io.github.zklock.faults;

import io.github.zklock.HeldLock;
import io.github.zklock.testbed.Ensemble;
import io.github.zklock.testbed.Patience;
import io.github.zklock.testbed.Relay;
import io.github.zklock.testbed.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** One test's clients and links, under a chroot of their own on servers that tests share. */
final class Scene implements AutoCloseable {

    private final Ensemble ensemble;
    private final String chroot = "/" + UUID.randomUUID();
    private final Inspector inspector;
    private final List<Relay> links = new ArrayList<>();
    private final List<Client> clients = new ArrayList<>();

    Scene(Ensemble ensemble) {
        this.ensemble = ensemble;
        this.inspector = new Inspector(connectString());
    }

    /** Settings under which the servers grant both of {@link Client}'s sessions. */
    static Ensemble.Builder quick(Ensemble.Builder servers, Duration tick) {
        return servers.tick(tick).fsync(false).set("maxSessionTimeout", Long.toString(Client.LONG_SESSION.toMillis()));
    }

    Inspector inspector() {
        return inspector;
    }

    String connectString() {
        return ensemble.directConnectString() + chroot;
    }

    String connectString(Relay link) {
        return link.address() + chroot;
    }

    Relay linkTo(Server server) {
        Relay link = Relay.to(server.port());
        links.add(link);
        return link;
    }

    /** A client with a sound link to every server, and a long session. */
    Client client() {
        return keep(Client.connect(connectString(), Client.LONG_SESSION));
    }

    /** A client that reaches ZooKeeper only through {@code link}. */
    Client client(Relay link, Duration session) {
        return keep(Client.connect(connectString(link), session));
    }

    /** Puts a rival of every kind in line behind {@code ahead} other rivals, and waits for their nodes. */
    List<CompletableFuture<HeldLock>> queueRivals(Client client, int ahead) {
        List<CompletableFuture<HeldLock>> rivals =
                Kind.ALL.stream().map(kind -> client.ask(kind.rival())).toList();
        awaitRivals(ahead + 1);
        return rivals;
    }

    /** Waits until every kind's queue has its holders and {@code count} more. */
    void awaitRivals(int count) {
        Kind.ALL.forEach(kind -> inspector.awaitQueue(kind.key(), kind.seats() + count));
    }

    @Override
    public void close() {
        links.forEach(Relay::heal);
        ensemble.heal();
        // Each close of a disconnected client takes a while.
        clients.stream()
                .map(client -> CompletableFuture.runAsync(client::close, task -> new Thread(task).start()))
                .toList()
                .forEach(Patience::get);
        inspector.close();
        links.forEach(Relay::close);
    }

    private Client keep(Client client) {
        clients.add(client);
        return client;
    }
}
