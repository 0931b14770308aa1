package io.github.zklock.chaos;

import io.github.zklock.LeaderElection;
import io.github.zklock.LockKind;
import io.github.zklock.chaos.Event.Outcome;
import java.util.OptionalLong;
import java.util.SplittableRandom;

/** Stands for a role, writes each term to the journal as a hold, and steps down now and then. */
final class Candidate {

    static final String ROLE = "chaos";

    private static final int MEAN_LOOKS_PER_TERM = 300;

    private final LeaderElection election;
    private final Journal journal;
    private final SplittableRandom random;
    private OptionalLong token = OptionalLong.empty();
    private Journal.Entry term;

    Candidate(LeaderElection election, Journal journal, SplittableRandom random) {
        this.election = election;
        this.journal = journal;
        this.random = random;
        election.standFor(ROLE);
    }

    void look() {
        long before = System.nanoTime();
        OptionalLong now = election.fencingToken(ROLE);
        if (now.isEmpty()) {
            return;
        }
        if (now.equals(token)) {
            term.lastedUntil(before);
        } else {
            token = now;
            term = journal.hold(Keys.ROLE.first(), LockKind.EXCLUSIVE, now.getAsLong());
            journal.call(Workload.LEADER, Long.MAX_VALUE).end(Outcome.GRANTED);
        }
        if (random.nextInt(MEAN_LOOKS_PER_TERM) == 0) {
            election.stepDown(ROLE);
        }
    }
}
