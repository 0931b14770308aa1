package io.github.zklock.engine.claim;

import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.runtime.Agenda;
import io.github.zklock.engine.runtime.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The claims that this instance wrote last. Knowing one saves the read before its next change, and it is removed at its
 * end with no wait for a sweep, for the sake of programs that only wait behind it. Nothing rests on this memory.
 */
final class OwnClaims {

    private static final int MOST = 4096;

    /** The two clocks may differ in rate by this fraction. */
    private static final int DRIFT = 20;

    private static final long SLACK = TimeUnit.MILLISECONDS.toNanos(2);

    private record Known(Claim claim, long standsUntil, Agenda.Entry alarm) {}

    private final Agenda agenda;
    private final Clock clock;
    private final Examiner examiner;
    private Map<ClaimName, Known> known = new LinkedHashMap<>();

    OwnClaims(Agenda agenda, Clock clock, Examiner examiner) {
        this.agenda = agenda;
        this.clock = clock;
        this.examiner = examiner;
    }

    /** The write that made {@code claim} was sent no earlier than {@code sentAt}. */
    void remember(Claim claim, long sentAt) {
        take(claim.name());
        long length = TimeUnit.MILLISECONDS.toNanos(claim.record().millis());
        Agenda.Entry alarm = agenda.at(clock.now() + length + SLACK, () -> {
            known.remove(claim.name());
            tidy(claim, length / DRIFT + SLACK);
        });
        known.put(claim.name(), new Known(claim, sentAt + length - length / DRIFT - SLACK, alarm));
        if (known.size() > MOST) {
            take(known.keySet().iterator().next());
        }
    }

    /** Forgets a claim, and returns it if it cannot have run out unless its record has changed. */
    @Nullable
    Claim take(ClaimName name) {
        Known entry = known.remove(name);
        if (entry == null) {
            return null;
        }
        agenda.cancel(entry.alarm());
        return entry.standsUntil() - clock.now() > 0 ? entry.claim() : null;
    }

    /** Removes the claim if it has run out. Where our clock may be fast, it looks once more after {@code drift}. */
    void tidy(Claim claim, long drift) {
        examiner.examine(claim.record().key(), List.of(claim.record().node()), finding -> {
            if (finding.allStand() && finding.againIn() <= drift) {
                agenda.at(clock.now() + finding.againIn() + finding.againIn() / DRIFT + SLACK, () -> tidy(claim, 0));
            }
        });
    }

    void forgetAll() {
        known = new LinkedHashMap<>();
    }
}
