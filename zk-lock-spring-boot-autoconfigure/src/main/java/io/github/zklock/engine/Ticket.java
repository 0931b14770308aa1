package io.github.zklock.engine;

import io.github.zklock.LockKind;
import io.github.zklock.LockRequest;
import io.github.zklock.engine.call.CallerThread;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.call.LocalClaim;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One caller's claim on one key: first its place in the {@link KeyQueue}, then its grant. */
final class Ticket implements Grant {

    static final String LEASE_RAN_OUT = "its lease ran out, because ZooKeeper did not confirm the session in time";
    static final String NODE_DELETED = "somebody deleted its node";

    private enum State {
        WAITING,
        GRANTED,
        ENDED
    }

    final KeyQueue queue;
    final Acquisition acquisition;
    final int index;

    private final LockKind kind;
    private final KeyTable table;
    private volatile State state = State.WAITING;
    private volatile @Nullable String loss;
    private @Nullable CallerThread owner;
    private @Nullable OwnNode node;
    private Lease.@Nullable Term term;
    private long token;
    private long since;
    private List<Runnable> onLost = List.of();

    Ticket(LockRequest.Claim claim, int index, Acquisition acquisition, KeyTable table) {
        this.kind = claim.kind();
        this.index = index;
        this.acquisition = acquisition;
        this.table = table;
        this.owner = acquisition.owner;
        this.since = acquisition.startedAt;
        this.queue = table.queueOf(claim.key());
    }

    @Override
    public String key() {
        return queue.key;
    }

    @Override
    public LockKind kind() {
        return kind;
    }

    @Override
    public long token() {
        return token;
    }

    @Override
    public @Nullable String loss() {
        // The state is read last: a lease that runs out after the release is no loss.
        if (loss == null && term != null && !term.isValid(System.nanoTime()) && state == State.GRANTED) {
            return loss == null ? LEASE_RAN_OUT : loss;
        }
        return loss;
    }

    @Override
    public void onLost(Runnable action) {
        table.lock().run(() -> {
            if (loss != null) {
                table.runOnWorker(action);
            } else if (onLost.isEmpty()) {
                onLost = new ArrayList<>(List.of(action));
            } else {
                onLost.add(action);
            }
        });
    }

    @Nullable
    OwnNode node() {
        return node;
    }

    @Nullable
    CallerThread owner() {
        return owner;
    }

    boolean isWaiting() {
        return state == State.WAITING;
    }

    boolean isGranted() {
        return state == State.GRANTED;
    }

    LocalClaim describe(long now) {
        String thread = owner == null ? null : owner.thread.getName();
        return new LocalClaim(key(), kind, isGranted(), thread, Duration.ofNanos(now - since));
    }

    void granted(OwnNode node, long token, Lease.Term term, long now) {
        this.node = node;
        this.token = token;
        this.term = term;
        this.since = now;
        if (owner != null) {
            owner.keysHeld++;
        }
        state = State.GRANTED;
        acquisition.granted();
    }

    void foundBusy() {
        if (isWaiting()) {
            acquisition.foundBusy(this);
        }
    }

    void fail(Failures.Failure failure) {
        if (isWaiting()) {
            acquisition.fail(key(), failure);
        }
    }

    void lose(String reason) {
        if (loss == null) {
            loss = reason;
            onLost.forEach(table::runOnWorker);
            onLost = List.of();
            acquisition.lost(this);
        }
    }

    /** From now on no thread will release this key, so none can be blamed for it in a deadlock. */
    void disown() {
        if (owner != null && isGranted()) {
            owner.keysHeld--;
        }
        owner = null;
    }

    /** Leaves the queue, or gives up the grant. */
    void end() {
        if (state != State.ENDED) {
            disown();
            state = State.ENDED;
            queue.remove(this);
        }
    }

    /** Gives up a grant that its caller has used. */
    void release() {
        String reason = loss();
        if (reason != null) {
            lose(reason);
        }
        if (node != null && isGranted()) {
            node.lastHolder = this;
        }
        end();
    }
}
