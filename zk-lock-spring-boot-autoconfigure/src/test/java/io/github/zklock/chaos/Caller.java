package io.github.zklock.chaos;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.github.zklock.DistributedLockTemplate;
import io.github.zklock.HeldLock;
import io.github.zklock.LockMode;
import io.github.zklock.LockRequest;
import io.github.zklock.chaos.Event.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One thread's calls. Each picks its keys, its wait, its length, and the annotation or the template at random. */
final class Caller {

    /** What all callers of a worker share. */
    record Tools(
            DistributedLockTemplate locks, Annotated annotated, Counters counters, Journal journal, Executor pool) {}

    private static final List<Duration> WAITS =
            List.of(Duration.ZERO, Duration.ofMillis(5), Duration.ofSeconds(1), Duration.ofSeconds(2));

    private final Workload workload;
    private final SplittableRandom random;
    private final Tools tools;

    Caller(Workload workload, SplittableRandom random, Tools tools) {
        this.workload = workload;
        this.random = random;
        this.tools = tools;
    }

    void callOnce() {
        switch (workload) {
            case EXCLUSIVE -> exclusive(List.of(Keys.HOT.pick(random)), Caller::noWork, briefly());
            case COLD_KEYS -> exclusive(List.of(Keys.COLD.pick(random)), Caller::noWork, Duration.ZERO);
            case FENCED_UPDATE -> exclusive(List.of(Keys.ROWS.pick(random)), this::addOne, Duration.ZERO);
            case READ -> readOrWrite(LockMode.READ);
            case WRITE -> readOrWrite(LockMode.WRITE);
            case PERMITS -> permit();
            case SEVERAL_KEYS -> several();
            case ASYNC -> async();
            case INTERRUPTED -> interrupted();
            case HOLD_AT_LEAST -> job();
            case RESERVATION, BEHIND_RESERVATIONS ->
                exclusive(List.of(Keys.SEATS.pick(random)), Caller::noWork, upTo(Duration.ofMillis(30)));
            case LONG_HOLD ->
                exclusive(List.of(Keys.LONG.pick(random)), Caller::noWork, upTo(Worker.SESSION.multipliedBy(3)));
            case LEADER -> throw new IllegalStateException("A candidate makes no calls.");
        }
    }

    private void exclusive(List<Integer> keys, Consumer<HeldLock> work, Duration length) {
        LockRequest request = LockRequest.of(keys.stream().map(Keys::name).toList());
        eitherWay(request, body -> tools.annotated().exclusive(keys, body), work, length);
    }

    private void readOrWrite(LockMode mode) {
        int key = Keys.READ_WRITE.pick(random);
        Consumer<Runnable> method = mode == LockMode.READ
                ? body -> tools.annotated().read(key, body)
                : body -> tools.annotated().write(key, body);
        eitherWay(request(key).mode(mode), method, Caller::noWork, briefly());
    }

    private void permit() {
        int key = Keys.PERMITS.pick(random);
        if (random.nextInt(50) == 0) {
            exclusive(List.of(key), Caller::noWork, briefly());
        } else {
            // Long enough for the permits to run out.
            Duration length = upTo(Duration.ofMillis(30));
            eitherWay(
                    request(key).permits(Annotated.PERMITS),
                    body -> tools.annotated().permit(key, body),
                    Caller::noWork,
                    length);
        }
    }

    private void several() {
        int count = random.nextInt(2, 6);
        exclusive(Stream.generate(() -> Keys.SEVERAL.pick(random)).limit(count).toList(), Caller::noWork, briefly());
    }

    private void job() {
        int key = Keys.JOBS.pick(random);
        LockRequest request = request(key).holdAtLeast(Annotated.LEAST_HOLD).waitFor(Duration.ZERO);
        if (random.nextBoolean()) {
            byAnnotation(request, body -> tools.annotated().job(key, body), Caller::noWork, Duration.ZERO);
        } else {
            byTemplate(request, Caller::noWork, Duration.ZERO);
        }
    }

    private void async() {
        int key = Keys.ASYNC.pick(random);
        Duration length = briefly();
        if (random.nextBoolean()) {
            record(
                    request(key).waitFor(Annotated.WAIT),
                    attempt -> tools.annotated()
                            .async(key, () -> holdElsewhere(attempt, HeldLock.current(), length))
                            .join());
            return;
        }
        LockRequest request = request(key).waitFor(anyWait());
        record(request, attempt -> {
            CompletableFuture<HeldLock> grant = tools.locks().acquireAsync(request);
            if (random.nextInt(4) == 0) {
                soon().execute(() -> grant.cancel(false));
            }
            grant.thenCompose(lock -> holdElsewhere(attempt, lock, length).thenCompose(done -> lock.closeAsync()))
                    .join();
        });
    }

    private CompletableFuture<Void> holdElsewhere(Attempt attempt, HeldLock lock, Duration length) {
        return CompletableFuture.runAsync(() -> attempt.hold(lock, () -> {}, length), tools.pool());
    }

    private void interrupted() {
        CompletableFuture<Void> sent = CompletableFuture.runAsync(Thread.currentThread()::interrupt, soon());
        try {
            exclusive(List.of(Keys.HOT.pick(random)), Caller::noWork, Duration.ZERO);
        } finally {
            sent.join();
        }
        if (!Thread.interrupted()) {
            throw new IllegalStateException("A call swallowed an interrupt.");
        }
    }

    /** It never asks whether it still holds: the token alone must keep a late writer out. */
    private void addOne(HeldLock lock) {
        int row = Keys.number(lock.key());
        long token = lock.fencingToken();
        if (tools.counters().fence(row, token)) {
            long total = tools.counters().read(row) + 1;
            Journal.Entry write = tools.journal().write(row, total);
            write.end(tools.counters().write(row, total, token) ? Outcome.WRITTEN : Outcome.FENCED_OFF);
        }
    }

    private void eitherWay(LockRequest request, Consumer<Runnable> method, Consumer<HeldLock> work, Duration length) {
        if (random.nextBoolean()) {
            byAnnotation(request.waitFor(Annotated.WAIT), method, work, length);
        } else {
            byTemplate(request.waitFor(anyWait()), work, length);
        }
    }

    private void byAnnotation(
            LockRequest declared, Consumer<Runnable> method, Consumer<HeldLock> work, Duration length) {
        record(
                declared,
                attempt -> method.accept(() -> {
                    HeldLock lock = HeldLock.current();
                    attempt.hold(lock, () -> work.accept(lock), length);
                }));
    }

    private void byTemplate(LockRequest request, Consumer<HeldLock> work, Duration length) {
        record(
                request,
                attempt -> tools.locks().run(request, lock -> attempt.hold(lock, () -> work.accept(lock), length)));
    }

    private void record(LockRequest request, Consumer<Attempt> call) {
        Attempt attempt = new Attempt(tools.journal(), workload, request);
        try {
            call.accept(attempt);
            attempt.returned();
        } catch (RuntimeException e) {
            attempt.failed(e);
        }
    }

    private static void noWork(HeldLock lock) {}

    private static LockRequest request(int key) {
        return LockRequest.of(Keys.name(key));
    }

    private Executor soon() {
        return CompletableFuture.delayedExecutor(random.nextInt(10_000), MICROSECONDS, tools.pool());
    }

    private Duration anyWait() {
        return WAITS.get(random.nextInt(WAITS.size()));
    }

    private Duration briefly() {
        return random.nextInt(8) == 0 ? upTo(Duration.ofMillis(5)) : Duration.ZERO;
    }

    private Duration upTo(Duration most) {
        return Duration.ofNanos(random.nextLong(most.toNanos()));
    }
}
