package io.github.zklock.simulation.zookeeper;

import io.github.zklock.simulation.time.Gate;
import io.github.zklock.simulation.time.Lane;
import io.github.zklock.simulation.time.Stage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;

/**
 * One server. It answers reads and pings from the last commit that has reached it, so it goes on doing that when it is
 * cut off. Writes and reconnects go through its leader.
 */
public final class Server {

    /** Shut while commits and pings from the leader are held up, so that this server falls behind. */
    public final Gate keepingUp;

    final Gate running;
    final Gate linked;
    int outages;
    int throttles;

    private final Stage stage;
    private final Timing timing;
    private final Log log;
    private final int id;
    private final List<Connection> connections = new ArrayList<>();
    private Membership membership;
    private long appliedZxid;
    private int sessionsMade;

    Server(Stage stage, Timing timing, Log log, int id) {
        this.stage = stage;
        this.timing = timing;
        this.log = log;
        this.id = id;
        this.keepingUp = new Gate(stage);
        this.running = new Gate(stage);
        this.linked = new Gate(stage);
    }

    @Override
    public String toString() {
        return "server" + id;
    }

    boolean isReachable() {
        return outages == 0 && running.isOpen() && linked.isOpen();
    }

    boolean follows(Leader leader) {
        return membership != null && membership.leader.equals(leader);
    }

    /** A connect that its client had given up on can arrive late, and take the session from the server in use. */
    boolean writesFor(long session) {
        return membership != null && !membership.leader.hasMoved(session, membership);
    }

    void serveUnder(Leader leader, boolean leading) {
        stopServing();
        appliedZxid = log.committedZxid();
        membership = new Membership(leader, leading);
        leader.members.add(membership);
    }

    void stopServing() {
        if (membership != null) {
            membership.end();
            membership = null;
        }
        List.copyOf(connections).forEach(this::drop);
    }

    /** Takes a new session if {@code session} is 0. A client that has seen more than this server is turned away. */
    void connect(Connection connection, long session, long timeout, long seenZxid) {
        if (membership == null || seenZxid > appliedZxid) {
            connection.close();
            return;
        }
        dropConnectionsOf(session);
        connections.add(connection);
        connection.timeout = timing.grant(timeout);
        connection.session = session != 0 ? session : 100L * ++sessionsMade + id;
        Membership via = membership;
        if (session == 0) {
            via.forward(() -> via.leader.openSession(connection.session, connection.timeout, via, connection));
            return;
        }
        via.forward(() -> {
            boolean valid = via.leader.revalidate(session, via);
            via.deliver(() -> connection.accept(valid ? connection.timeout : 0));
        });
    }

    void receive(Connection connection, Request request) {
        if (!connection.isOpen()) {
            return;
        }
        Membership via = membership;
        via.touch(connection.session);
        connection.enqueue(request);
        if (Connection.needsLeader(request)) {
            via.forward(() -> via.leader.write(connection.session, request, via, connection));
        }
        connection.answerReads(appliedZxid, throttles > 0);
    }

    void drop(Connection connection) {
        connection.close();
        connections.remove(connection);
    }

    private void dropConnectionsOf(long session) {
        List.copyOf(connections).stream().filter(c -> c.session == session).forEach(this::drop);
    }

    /** Watch events go out before the reply to the write that caused them. */
    private void applyCommitted(Transaction txn) {
        appliedZxid = txn.zxid;
        for (Transaction.Change change : txn.changes) {
            for (Connection connection : connections) {
                connection.trigger(change.type(), change.path());
            }
        }
        if (txn.origin instanceof Connection origin && connections.contains(origin)) {
            if (txn.sessionTimeout > 0) {
                origin.accept(txn.sessionTimeout);
            } else if (txn.reply.code() == Code.SESSIONMOVED) {
                drop(origin);
            } else {
                origin.answer(txn.reply, appliedZxid);
                origin.answerReads(appliedZxid, throttles > 0);
            }
        }
        if (txn.endsSession) {
            dropConnectionsOf(txn.session);
        }
    }

    /** This server's link to one leader. The leader's own server needs none. */
    private final class Membership implements Leader.Member {

        final Leader leader;

        private final boolean leading;
        private final Lane up;
        private final Lane down;
        private final Set<Long> touched = new LinkedHashSet<>();

        Membership(Leader leader, boolean leading) {
            this.leader = leader;
            this.leading = leading;
            this.up = new Lane(stage, timing.latency(), running, linked, leader.running, leader.linked);
            this.down = new Lane(stage, timing.latency(), running, linked, leader.linked, keepingUp);
        }

        void touch(long session) {
            if (leading) {
                leader.touch(session);
            } else {
                touched.add(session);
            }
        }

        void forward(Runnable message) {
            send(up, message);
        }

        void end() {
            up.close();
            down.close();
            leader.members.remove(this);
        }

        @Override
        public void deliver(Runnable message) {
            send(down, message);
        }

        @Override
        public void apply(Transaction txn) {
            applyCommitted(txn);
        }

        @Override
        public void answerPing() {
            List<Long> sessions = List.copyOf(touched);
            touched.clear();
            forward(() -> sessions.forEach(leader::touch));
        }

        private void send(Lane lane, Runnable message) {
            if (leading) {
                message.run();
            } else {
                lane.send(message);
            }
        }
    }
}
