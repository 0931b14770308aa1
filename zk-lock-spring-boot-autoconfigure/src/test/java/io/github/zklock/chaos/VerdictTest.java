package io.github.zklock.chaos;

import static io.github.zklock.LockKind.EXCLUSIVE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.LockKind;
import io.github.zklock.LockMode;
import io.github.zklock.chaos.Event.Call;
import io.github.zklock.chaos.Event.Hold;
import io.github.zklock.chaos.Event.Outcome;
import io.github.zklock.chaos.Event.Pause;
import io.github.zklock.chaos.Event.Write;
import io.github.zklock.chaos.Verdict.Evidence;
import io.github.zklock.chaos.Violations.Rule;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that each check rejects a bad history, and accepts the nearest good one. */
class VerdictTest {

    private static final LockKind READ = new LockKind(LockMode.READ, 1);
    private static final LockKind WRITE = new LockKind(LockMode.WRITE, 1);
    private static final LockKind TWO_PERMITS = new LockKind(LockMode.EXCLUSIVE, 2);
    private static final Duration SLACK = Duration.ofMillis(100);

    @TempDir
    Path directory;

    @Test
    void exclusiveHoldsMayFollowEachOtherButNotOverlap() {
        assertThat(holds(hold(EXCLUSIVE, 1, 0, 10), hold(EXCLUSIVE, 2, 11, 20))).isEmpty();
        assertThat(holds(hold(EXCLUSIVE, 1, 0, 10), hold(EXCLUSIVE, 2, 9, 20)))
                .containsExactly(Rule.NO_CONFLICTING_HOLDS);
    }

    @Test
    void holdsOfDifferentKeysHaveNothingToDoWithEachOther() {
        assertThat(holds(hold(EXCLUSIVE, 2, 0, 10), new Hold("b", "other", EXCLUSIVE, 1, 5, 20)))
                .isEmpty();
    }

    @Test
    void readersShareWithEachOtherOnly() {
        assertThat(holds(hold(READ, 2, 0, 10), hold(READ, 1, 5, 20))).isEmpty();
        assertThat(holds(hold(WRITE, 1, 0, 10), hold(READ, 2, 5, 20))).containsExactly(Rule.NO_CONFLICTING_HOLDS);
        assertThat(holds(hold(READ, 1, 0, 10), hold(TWO_PERMITS, 2, 5, 20))).containsExactly(Rule.NO_CONFLICTING_HOLDS);
    }

    @Test
    void longReaderIsNotForgottenBehindShortOnes() {
        assertThat(holds(hold(READ, 1, 0, 100), hold(READ, 2, 5, 6), hold(WRITE, 3, 50, 60)))
                .containsExactly(Rule.NO_CONFLICTING_HOLDS);
    }

    @Test
    void permitsAdmitTheirNumberAndNoMore() {
        Hold first = hold(TWO_PERMITS, 1, 0, 10);
        Hold second = hold(TWO_PERMITS, 2, 1, 20);
        assertThat(holds(first, second, hold(TWO_PERMITS, 3, 11, 30))).isEmpty();
        assertThat(holds(first, second, hold(TWO_PERMITS, 3, 9, 30))).containsExactly(Rule.NO_CONFLICTING_HOLDS);
    }

    @Test
    void tokenMustExceedThatOfEveryEarlierConflictingHold() {
        assertThat(holds(hold(EXCLUSIVE, 5, 0, 1), hold(EXCLUSIVE, 5, 2, 3))).containsExactly(Rule.TOKENS_GROW);
        assertThat(holds(hold(WRITE, 5, 0, 1), hold(READ, 4, 2, 3))).containsExactly(Rule.TOKENS_GROW);
        assertThat(holds(hold(READ, 9, 0, 1), hold(READ, 3, 2, 3), hold(WRITE, 5, 4, 5)))
                .containsExactly(Rule.TOKENS_GROW);
    }

    @Test
    void holdThatItsHolderNeverSawAsValidCountsForNothing() {
        assertThat(holds(hold(EXCLUSIVE, 2, 0, 10), hold(EXCLUSIVE, 1, 5, 4))).isEmpty();
    }

    @Test
    void totalThatIsWrittenTwiceIsALostUpdate() {
        assertThat(updates(2, written(1), written(2))).isEmpty();
        assertThat(updates(1, written(1), written(1))).containsExactly(Rule.NO_LOST_UPDATE);
        assertThat(updates(1, written(1), new Write(0, 1, Outcome.FENCED_OFF))).isEmpty();
    }

    @Test
    void rowMustEndAtItsWritesGiveOrTakeThoseInDoubt() {
        Write inDoubt = new Write(0, 2, Outcome.OPEN);
        assertThat(updates(1, written(1), inDoubt)).isEmpty();
        assertThat(updates(2, written(1), inDoubt)).isEmpty();
        assertThat(updates(3, written(1), inDoubt)).containsExactly(Rule.NO_LOST_UPDATE);
        assertThat(updates(1, written(1), written(2))).containsExactly(Rule.NO_LOST_UPDATE);
    }

    @Test
    void lateCallIsExcusedOnlyByTheTimeThatItsProcessStoodStill() {
        assertThat(oneSecondCallThatEndsAt(1100)).isEmpty();
        assertThat(oneSecondCallThatEndsAt(1101)).containsExactly(Rule.CALLS_END_ON_TIME);
        assertThat(oneSecondCallThatEndsAt(3000, pause(900, 2950))).isEmpty();
        assertThat(oneSecondCallThatEndsAt(3000, pause(900, 1500))).containsExactly(Rule.CALLS_END_ON_TIME);
        assertThat(oneSecondCallThatEndsAt(3000, pause(-9000, 10), pause(2990, 9000)))
                .containsExactly(Rule.CALLS_END_ON_TIME);
    }

    @Test
    void overlapIsFoundAcrossJournalsWithAHoldThatNeverEnded() throws IOException {
        try (Journal killed = journal("killed");
                Journal other = journal("other")) {
            Journal.Entry open = killed.hold(1, EXCLUSIVE, 1);
            // Enough to fill several blocks of the file.
            for (int token = 1; token <= 100_000; token++) {
                Journal.Entry harmless = other.hold(2, EXCLUSIVE, token);
                harmless.lastedUntil(harmless.start());
            }
            Journal.Entry intruder = other.hold(1, EXCLUSIVE, 2);
            intruder.lastedUntil(intruder.start());
            open.lastedUntil(intruder.start() + 1);
        }
        Violations violations = judge(List.of(), "killed", "other").violations();
        assertThat(violations.examples()).singleElement().asString().contains("NO_CONFLICTING_HOLDS", "key-1");
    }

    @Test
    void callThatNeverEndedIsLateOnceItsProcessHasOutlivedItsLimit() throws IOException {
        try (Journal journal = journal("stuck")) {
            long start = journal.call(Workload.READ, MILLISECONDS.toNanos(1000)).start();
            journal.aliveAt(start + MILLISECONDS.toNanos(2000));
            journal.call(Workload.WRITE, Long.MAX_VALUE).end(Outcome.GRANTED);
        }
        Verdict verdict = judge(List.of(), "stuck");
        assertThat(broken(verdict.violations())).containsExactly(Rule.CALLS_END_ON_TIME);
        assertThat(verdict.grants()).isEqualTo(Map.of(Workload.WRITE, 1L));
    }

    @Test
    void nodeThatIsLeftIsAViolation() {
        assertThat(broken(judge(List.of("/locks/a/orphan")).violations())).containsExactly(Rule.NO_NODE_LEFT);
    }

    private Journal journal(String name) throws IOException {
        return new Journal(directory.resolve(name));
    }

    private Verdict judge(List<String> nodesLeft, String... journals) {
        List<Path> paths = Arrays.stream(journals).map(directory::resolve).toList();
        return new Verdict(new Evidence(paths, Map.of(), nodesLeft), SLACK, new Violations());
    }

    private static Hold hold(LockKind kind, long token, long from, long until) {
        return new Hold("a", "key", kind, token, from, until);
    }

    private static List<Rule> holds(Hold... history) {
        return broken(HoldCheck.judge(List.of(history)));
    }

    private static Write written(long total) {
        return new Write(0, total, Outcome.WRITTEN);
    }

    private static List<Rule> updates(long finalTotal, Write... history) {
        Violations violations = new Violations();
        UpdateCheck check = new UpdateCheck(violations);
        List.of(history).forEach(check::accept);
        check.finish(Map.of(0, finalTotal));
        return broken(violations);
    }

    private static Pause pause(long startMillis, long endMillis) {
        return new Pause(MILLISECONDS.toNanos(startMillis), MILLISECONDS.toNanos(endMillis));
    }

    private static List<Rule> oneSecondCallThatEndsAt(long millis, Pause... pauses) {
        Violations violations = new Violations();
        new DeadlineCheck("a", List.of(pauses), SLACK, violations)
                .accept(new Call(
                        Workload.EXCLUSIVE, Outcome.BUSY, MILLISECONDS.toNanos(1000), 0, MILLISECONDS.toNanos(millis)));
        return broken(violations);
    }

    private static List<Rule> broken(Violations violations) {
        return Arrays.stream(Rule.values())
                .filter(rule -> violations.count(rule) > 0)
                .toList();
    }
}
