package io.github.zklock.engine.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class LeaseTest {

    static final long T = 10_000;

    final Lease lease = new Lease(T, 0);

    @Example
    void firstTermRunsFromBeforeTheConnection() {
        assertThat(lease.term(1)).isNull();
        write(100, 110);
        assertThat(lease.term(9_499)).isNotNull();
        assertThat(lease.term(9_500)).isNull();
    }

    @Example
    void writeAfterAStallProvesNothingAboutItsOwnTime() {
        write(100, 110);
        write(6_000, 6_010);
        assertThat(lease.term(9_500)).isNull();
    }

    @Example
    void anchorCountsOnceAWitnessAndALaterWriteHaveSucceeded() {
        write(1_000, 1_010);
        write(3_710, 3_720);
        write(3_730, 3_740);
        assertThat(lease.term(10_499)).isNotNull();
        assertThat(lease.term(10_500)).isNull();
    }

    @Example
    void quarterOfTheTimeoutOnOurClockMayHoldNoPing() {
        write(1_000, 1_010);
        write(3_600, 3_610);
        write(3_620, 3_630);
        assertThat(lease.term(9_500)).isNull();
    }

    @Example
    void writeThatWasAlreadyOnItsWayCannotUseTheWitness() {
        write(1_000, 1_010);
        Lease.Stamp witness = lease.sending(3_710);
        Lease.Stamp pipelined = lease.sending(3_715);
        lease.succeeded(witness, 3_720);
        lease.succeeded(pipelined, 3_725);
        assertThat(lease.term(9_500)).isNull();
    }

    @Example
    void termThatRanOutStaysOverWhenTheSessionSurvives() {
        write(100, 110);
        Lease.Term first = lease.term(200);
        lease.reconnected(9_900);
        assertThat(lease.term(9_950)).isNull();
        write(10_000, 10_010);
        assertThat(lease.term(10_020)).isNotNull();
        assertThat(first.isValid(200)).isFalse();
    }

    @Example
    void heartbeatsRideOutAGapOfFourTenthsOfTheTimeout() {
        write(0, 10);
        Lease.Term term = lease.term(10);
        for (long now = 1_000; now <= 30_000; now += now == 20_000 ? 5_000 : 1_000) {
            write(now, now + 10);
            assertThat(term.isValid(now + 10)).isTrue();
        }
    }

    @Example
    void writesComeAtOnceWhileLittleOfTheLeaseIsLeft() {
        write(100, 110);
        assertThat(lease.wantsWrite(200)).isFalse();
        write(6_500, 6_510);
        assertThat(lease.wantsWrite(6_520)).isTrue();
    }

    @Property(seed = "6")
    void neverOutlastsTheRuleAsWritten(@ForAll List<@IntRange(min = 1, max = 4_000) Integer> steps) {
        record Write(long sent, long answered) {}
        List<Write> writes = new ArrayList<>();
        long now = 0;
        long allowed = T * 95 / 100;
        for (int i = 0; i + 1 < steps.size(); i += 2) {
            Write next = new Write(now + steps.get(i), now + steps.get(i) + steps.get(i + 1));
            for (Write anchor : writes) {
                if (writes.get(writes.size() - 1).sent() - anchor.answered() >= T / 4) {
                    allowed = Math.max(allowed, anchor.sent() + T * 95 / 100);
                }
            }
            writes.add(next);
            now = next.answered();
            Lease replay = new Lease(T, 0);
            writes.forEach(write -> replay.succeeded(replay.sending(write.sent()), write.answered()));
            assertThat(replay.term(Math.max(now, allowed))).isNull();
        }
    }

    private void write(long sentAt, long answeredAt) {
        lease.succeeded(lease.sending(sentAt), answeredAt);
    }
}
