package io.github.zklock.engine.session;

import io.github.zklock.engine.wire.Reply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;

/** Sends the writes of different keys that queued up behind earlier ones as one transaction. */
public final class GroupCommit implements Session.Listener {

    /** One key's atomic change. A key has at most one that adds nodes under way, so a zxid orders its nodes. */
    public interface Write {

        List<Op> ops();

        /** An upper bound on the size of the request and of its reply. */
        int bytes();

        void succeeded(List<OpResult> results);

        /** The write may or may not have happened. */
        void lost();

        /** None of the write has happened, because of the operation at {@code culprit}. */
        void refused(Code code, int culprit);

        /** The key whose node it guesses at. */
        String keyPath();

        /** Whether it is one of a large request's many writes, which lone callers may pass. */
        default boolean isBulk() {
            return false;
        }

        /** Whether a failure only means that it guessed wrongly whether its key has a node. */
        boolean isWrongGuess(Code code, int culprit);

        /** True if it can go as it is. Otherwise it has refused itself, as the server would have. */
        boolean checkGuess(boolean keyExists);
    }

    /** It also keeps a group, and so the read that checks its guesses, far below {@link Session#MAX_READS}. */
    public static final int MAX_BYTES = 128 * 1024;

    /** The second keeps the server busy while the first is on its way back; more would only shrink the groups. */
    private static final int MAX_IN_FLIGHT = 2;

    /** This many are quicker sent one by one than checked first. */
    private static final int FEW = 2;

    private static final int AMPLE_GROUP = 8;

    /** The server does a session's writes in order, so this is what a lone caller may find ahead of its own. */
    private static final int MAX_BULK_BYTES_BESIDE_OTHERS = 8 * 1024;

    /** After so many bulk groups with no other write, they go at full size again. */
    private static final int SMALL_GROUPS = 256;

    private final Session session;
    private ArrayDeque<Write> bulk = new ArrayDeque<>();
    private int smallGroupsLeft;
    private ArrayDeque<Write> queued = new ArrayDeque<>();
    private int inFlight;
    private int bulkInFlight;

    /** The size of recent groups. Under load, the first callers back would otherwise spend the second slot alone. */
    private int worthSending;

    public GroupCommit(Session session) {
        this.session = session;
    }

    @Override
    public void ended(String reason) {
        queued = new ArrayDeque<>();
        bulk = new ArrayDeque<>();
        inFlight = 0;
        bulkInFlight = 0;
    }

    public void submit(Write write) {
        laneOf(write).add(write);
        smallGroupsLeft = write.isBulk() ? smallGroupsLeft : SMALL_GROUPS;
    }

    public void flush() {
        while (!session.isReady() && !(queued.isEmpty() && bulk.isEmpty())) {
            (queued.isEmpty() ? bulk : queued).remove().lost();
        }
        // With bulk waiting, the writes under way are no reason to expect more company.
        while (!queued.isEmpty()
                && (inFlight == 0
                        || (inFlight < MAX_IN_FLIGHT && (queued.size() >= worthSending || !bulk.isEmpty())))) {
            List<Write> group = take(queued, new ArrayList<>(queued.size()), MAX_BYTES);
            worthSending = Math.min(AMPLE_GROUP, Math.max(group.size(), worthSending - 1));
            // Bulk that only filled the gaps would starve under steady load.
            send(
                    inFlight > 0 && bulkInFlight == 0 && !bulk.isEmpty()
                            ? take(bulk, group, MAX_BULK_BYTES_BESIDE_OTHERS)
                            : group);
        }
        while (!bulk.isEmpty() && inFlight < MAX_IN_FLIGHT && (bulkInFlight == 0 || smallGroupsLeft == 0)) {
            send(take(bulk, new ArrayList<>(), smallGroupsLeft > 0 ? MAX_BULK_BYTES_BESIDE_OTHERS : MAX_BYTES));
            smallGroupsLeft = Math.max(0, smallGroupsLeft - 1);
        }
    }

    private static List<Write> take(ArrayDeque<Write> lane, List<Write> group, int maxBytes) {
        int bytes = 0;
        do {
            bytes += lane.element().bytes();
            group.add(lane.remove());
        } while (!lane.isEmpty() && bytes + lane.element().bytes() <= maxBytes);
        return group;
    }

    private ArrayDeque<Write> laneOf(Write write) {
        return write.isBulk() ? bulk : queued;
    }

    private void send(List<Write> group) {
        List<Op> ops = new ArrayList<>(group.size() * 3);
        group.forEach(write -> ops.addAll(write.ops()));
        int hasBulk = group.get(group.size() - 1).isBulk() ? 1 : 0;
        inFlight++;
        bulkInFlight += hasBulk;
        session.write(ops, reply -> {
            inFlight--;
            bulkInFlight -= hasBulk;
            if (reply.isOk()) {
                succeeded(group, reply.get());
            } else if (reply.isLost()) {
                group.forEach(Write::lost);
            } else {
                refused(group, reply.code(), Reply.culprit(reply.value()));
            }
        });
    }

    private static void succeeded(List<Write> group, List<OpResult> results) {
        int first = 0;
        for (Write write : group) {
            int end = first + write.ops().size();
            write.succeeded(results.subList(first, end));
            first = end;
        }
    }

    /** A reply names only the first culprit. Those before it are sound; any of those after it may be another. */
    private void refused(List<Write> group, Code code, int culprit) {
        List<Write> untried = new ArrayList<>();
        boolean wrongGuess = false;
        int first = 0;
        for (Write write : group) {
            int end = first + write.ops().size();
            if (culprit >= end) {
                laneOf(write).addFirst(write);
            } else if (culprit >= first) {
                wrongGuess = write.isWrongGuess(code, culprit - first);
                write.refused(code, culprit - first);
            } else {
                untried.add(write);
            }
            first = end;
        }
        if (wrongGuess && untried.size() > FEW) {
            checkGuesses(untried);
        } else {
            untried.forEach(write -> send(List.of(write)));
        }
    }

    /** Wrong guesses come in crowds, as when another instance used these keys first. One read corrects them all. */
    private void checkGuesses(List<Write> writes) {
        inFlight++;
        session.readAll(
                writes.stream().map(write -> Op.getData(write.keyPath())).toList(), reply -> {
                    inFlight--;
                    for (int i = writes.size() - 1; i >= 0; i--) {
                        if (!reply.isOk()
                                || writes.get(i).checkGuess(reply.get().get(i) instanceof OpResult.GetDataResult)) {
                            laneOf(writes.get(i)).addFirst(writes.get(i));
                        }
                    }
                });
    }
}
