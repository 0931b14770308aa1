package io.github.zklock.engine.claim;

import io.github.zklock.engine.format.Text;
import io.github.zklock.engine.runtime.Agenda;
import io.github.zklock.engine.runtime.Clock;
import io.github.zklock.engine.runtime.Durations;
import io.github.zklock.engine.session.GroupCommit;
import io.github.zklock.engine.session.PlainWrite;
import io.github.zklock.engine.session.Session;
import io.github.zklock.engine.session.Unavailable;
import io.github.zklock.engine.wire.Connector;
import io.github.zklock.engine.wire.Listing;
import io.github.zklock.engine.wire.Reply;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.jspecify.annotations.Nullable;

/** Work of several requests. Each begins again after a lost reply, once that request has committed or never will. */
final class Errands implements Session.Listener {

    private static final Unavailable SHUTTING_DOWN = Unavailable.because("the application is shutting down");

    private final Session session;
    private final Agenda agenda;
    private final Clock clock;
    private final Connector.Settings settings;

    /** Not the locks' own: a busy key fails its group, and a claim must not share a zxid with a node behind it. */
    private final GroupCommit commit;

    private final Set<Errand> open = new LinkedHashSet<>();
    private boolean closed;

    Errands(Session session, Agenda agenda, Clock clock, Connector.Settings settings) {
        this.session = session;
        this.agenda = agenda;
        this.clock = clock;
        this.settings = settings;
        this.commit = new GroupCommit(session);
        session.listen(commit);
        session.listen(this);
    }

    /** Runs {@code attempt} until it ends the errand, for no longer than the connection timeout. */
    Errand start(Consumer<Errand> attempt, Consumer<Unavailable> failed) {
        return start(settings.connectionTimeout(), attempt, failed);
    }

    Errand start(Duration limit, Consumer<Errand> attempt, Consumer<Unavailable> failed) {
        Errand errand = new Errand(attempt, failed);
        open.add(errand);
        errand.alarm = agenda.at(clock.now() + Durations.nanos(limit), () -> errand.fail(overdue(limit)));
        if (closed) {
            errand.fail(SHUTTING_DOWN);
        }
        errand.again();
        return errand;
    }

    /** Has {@code write} sent by the next {@link #flush}, with others if some are waiting. */
    void submit(GroupCommit.Write write) {
        commit.submit(write);
    }

    void flush() {
        commit.flush();
    }

    @Override
    public void changed() {
        if (session.isReady() && !open.isEmpty()) {
            open.stream().filter(errand -> errand.parked).toList().forEach(Errand::again);
        }
    }

    @Override
    public void ended(String reason) {
        open.forEach(Errand::park);
    }

    void close() {
        closed = true;
        failAll(SHUTTING_DOWN);
    }

    void failAll(Unavailable why) {
        List.copyOf(open).forEach(errand -> errand.fail(why));
    }

    private Unavailable overdue(Duration limit) {
        Unavailable refusal = session.refusal();
        return refusal != null
                ? refusal
                : Unavailable.because(
                        "ZooKeeper at " + settings.connectString() + " did not answer within " + Text.duration(limit));
    }

    /** One piece of work. It hears only replies that were not lost, to requests of its present attempt. */
    final class Errand {

        private final Consumer<Errand> attempt;
        private final Consumer<Unavailable> failed;
        private Agenda.@Nullable Entry alarm;
        private int attempts;
        private boolean parked;

        private Errand(Consumer<Errand> attempt, Consumer<Unavailable> failed) {
            this.attempt = attempt;
            this.failed = failed;
        }

        void write(List<Op> ops, Consumer<Reply<List<OpResult>>> then) {
            if (maySend()) {
                session.write(ops, ofThisAttempt(then));
            }
        }

        /** Like {@link #write}, for a few operations with no data. Later requests may pass it. */
        void writeInGroup(List<Op> ops, Consumer<Reply<List<OpResult>>> then) {
            if (maySend()) {
                submit(new PlainWrite(ops, ofThisAttempt(then)));
            }
        }

        void readAll(List<Op> ops, Consumer<List<OpResult>> then) {
            if (maySend()) {
                session.readAll(ops, ofThisAttempt(reply -> {
                    if (reply.isOk()) {
                        then.accept(reply.get());
                    } else {
                        fail(Unavailable.refused(reply.code(), ops.get(0).getPath()));
                    }
                }));
            }
        }

        void list(String path, Consumer<Reply<Listing>> then) {
            if (maySend()) {
                session.list(path, false, ofThisAttempt(then));
            }
        }

        /** Begins anew, as soon as requests may be sent. */
        void again() {
            attempts++;
            parked = !session.isReady();
            if (!parked && open.contains(this)) {
                attempt.accept(this);
            }
        }

        /** False if it was over already. */
        boolean end() {
            attempts++;
            agenda.cancel(alarm);
            return open.remove(this);
        }

        void fail(Unavailable why) {
            if (end()) {
                failed.accept(why);
            }
        }

        private void park() {
            attempts++;
            parked = true;
        }

        private boolean maySend() {
            if (!session.isReady()) {
                park();
            }
            return !parked && open.contains(this);
        }

        private <T> Consumer<Reply<T>> ofThisAttempt(Consumer<Reply<T>> then) {
            int sentIn = attempts;
            return reply -> {
                if (sentIn != attempts) {
                    return;
                }
                if (reply.isLost()) {
                    park();
                } else {
                    then.accept(reply);
                }
            };
        }
    }
}
