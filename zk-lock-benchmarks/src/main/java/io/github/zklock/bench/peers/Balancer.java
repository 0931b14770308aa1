package io.github.zklock.bench.peers;

import io.github.zklock.bench.load.Client;
import io.github.zklock.bench.load.Connections;
import io.github.zklock.bench.load.Peer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

/** Sends one client's calls to several instances, as a load balancer would, so that keys move with nobody waiting. */
public final class Balancer {

    private Balancer() {}

    public static Peer inTurn(int instances, Peer peer) {
        AtomicInteger calls = new AtomicInteger();
        return over(instances, peer, () -> Math.floorMod(calls.incrementAndGet(), instances));
    }

    public static Peer atRandom(int instances, Peer peer) {
        return over(instances, peer, () -> ThreadLocalRandom.current().nextInt(instances));
    }

    private static Peer over(int instances, Peer peer, IntSupplier choice) {
        return new Peer(peer.id(), peer.title(), (site, number) -> {
            List<Client> clients = new ArrayList<>();
            for (int i = 0; i < instances; i++) {
                clients.add(peer.connector().connect(site, number * instances + i));
            }
            return Client.of(
                    () -> Connections.closeTogether(
                            clients.stream().map(Client::connection).toList()),
                    (key, body) -> clients.get(choice.getAsInt()).calls().call(key, body));
        });
    }
}
