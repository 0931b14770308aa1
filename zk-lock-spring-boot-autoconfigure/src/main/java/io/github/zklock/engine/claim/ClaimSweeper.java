package io.github.zklock.engine.claim;

import static io.github.zklock.engine.wire.Wire.NO_DATA;

import io.github.zklock.engine.claim.Errands.Errand;
import io.github.zklock.engine.format.ClaimName;
import io.github.zklock.engine.runtime.Clock;
import io.github.zklock.engine.runtime.Durations;
import io.github.zklock.engine.runtime.Platform;
import io.github.zklock.engine.wire.Reply;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.data.Stat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the cluster's claims, and removes those that have run out and that nobody asks for. It has one request under way
 * at a time. Whoever sweeps a shelf writes to it first, and the others then leave it alone for a round, so the load does
 * not grow with the instances. While there are no claims it costs one read a minute.
 */
final class ClaimSweeper {

    private static final long SHORTEST_ROUND = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_ROUND = TimeUnit.SECONDS.toNanos(5);
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Logger log = LoggerFactory.getLogger(ClaimSweeper.class);

    private record Shelf(String path, int version) {}

    private final Errands errands;
    private final Ledger ledger;
    private final Clock clock;
    private final RandomGenerator random;
    private final long round;
    private final long idleRound;
    private long nextAt;
    private boolean idle = true;
    private boolean underWay;
    private volatile int count;

    ClaimSweeper(Errands errands, Ledger ledger, Platform platform, Duration sweepAfter) {
        this.errands = errands;
        this.ledger = ledger;
        this.clock = platform.clock();
        this.random = platform.random();
        this.idleRound = Math.max(SHORTEST_ROUND, Durations.nanos(sweepAfter));
        this.round = Math.min(LONGEST_ROUND, idleRound);
        this.nextAt = clock.now() + idleRound;
    }

    /** The claims at the last count, and those that this instance has made or released since. It needs no lock. */
    int count() {
        return count;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written only under the engine's lock.
    void add(int claims) {
        count += claims;
        wake();
    }

    /** There are claims, so a count is worth its request. */
    void wake() {
        if (idle) {
            idle = false;
            nextAt = clock.now();
        }
    }

    void tick(long now) {
        if (!underWay && now - nextAt >= 0) {
            underWay = true;
            errands.start(PATIENCE, this::countAll, why -> {
                log.debug("A sweep of claims has stopped: {}", why.reason());
                rest();
            });
        }
    }

    void rest() {
        underWay = false;
        idle = count <= 0;
        nextAt = clock.now() + (idle ? idleRound : round);
    }

    private void countAll(Errand errand) {
        List<Op> shelves = IntStream.range(0, ClaimName.SHELVES)
                .mapToObj(number -> Op.getData(ledger.directory() + "/" + ClaimName.shelf(number)))
                .toList();
        errand.readAll(shelves, results -> {
            Map<String, Stat> used = new LinkedHashMap<>();
            for (int i = 0; i < results.size(); i++) {
                if (results.get(i) instanceof OpResult.GetDataResult shelf
                        && shelf.getStat().getNumChildren() > 0) {
                    used.put(shelves.get(i).getPath(), shelf.getStat());
                }
            }
            count = used.values().stream().mapToInt(Stat::getNumChildren).sum();
            if (used.isEmpty()) {
                sweepNext(errand, new ArrayDeque<>());
            } else {
                ledger.tellTime(errand, now -> sweepNext(errand, unswept(used, now)));
            }
        });
    }

    private ArrayDeque<Shelf> unswept(Map<String, Stat> used, long now) {
        ArrayDeque<Shelf> shelves = new ArrayDeque<>();
        used.forEach((path, stat) -> {
            if (Math.abs(now - stat.getMtime()) > TimeUnit.NANOSECONDS.toMillis(round) * 3 / 4) {
                shelves.add(new Shelf(path, stat.getVersion()));
            }
        });
        return shelves;
    }

    private void sweepNext(Errand errand, ArrayDeque<Shelf> shelves) {
        Shelf shelf = shelves.poll();
        if (shelf == null) {
            errand.end();
            rest();
            return;
        }
        Runnable next = () -> sweepNext(errand, shelves);
        errand.write(List.of(Op.setData(shelf.path(), NO_DATA, shelf.version())), taken -> {
            if (!taken.isOk()) {
                next.run();
                return;
            }
            long now = Reply.statOf(taken.get().get(0)).getMtime();
            errand.list(
                    shelf.path(),
                    listing -> sweep(
                            errand, listing.isOk() ? suspects(listing.get().children(), now) : List.of(), now, next));
        });
    }

    /** Those that are due by their names, and a sample of the others, since a renewal may have shortened one. */
    private List<ClaimName> suspects(List<String> records, long now) {
        List<ClaimName> suspects = new ArrayList<>();
        int sampleFrom = records.size() > Ledger.BATCH ? random.nextInt(records.size()) : 0;
        for (int i = 0; i < records.size(); i++) {
            ClaimName name = ClaimName.ofRecord(records.get(i));
            if (name != null && (name.dueAt() <= now || Math.floorMod(i - sampleFrom, records.size()) < Ledger.BATCH)) {
                suspects.add(name);
            }
        }
        return suspects;
    }

    private void sweep(Errand errand, List<ClaimName> suspects, long now, Runnable then) {
        if (suspects.isEmpty()) {
            then.run();
            return;
        }
        int end = Math.min(Ledger.BATCH, suspects.size());
        Runnable rest = () -> sweep(errand, suspects.subList(end, suspects.size()), now, then);
        ledger.read(errand, suspects.subList(0, end), seen -> {
            List<Claim> over =
                    seen.claims().stream().filter(claim -> !claim.standsAt(now)).toList();
            Removal.of(over, ledger, errand, outcomes -> deleteEmptyKeys(errand, over, rest));
        });
    }

    /** Their instances have forgotten them, and the servers would reap only 10,000 a minute. */
    private void deleteEmptyKeys(Errand errand, List<Claim> removed, Runnable then) {
        List<String> keys = removed.stream()
                .map(claim -> ledger.keyPath(claim.record().key()))
                .distinct()
                .toList();
        if (keys.isEmpty()) {
            then.run();
            return;
        }
        errand.readAll(keys.stream().map(Op::getData).toList(), results -> {
            List<Op> deletes = new ArrayList<>();
            for (int i = 0; i < keys.size(); i++) {
                if (results.get(i) instanceof OpResult.GetDataResult key
                        && key.getStat().getNumChildren() == 0) {
                    deletes.add(Op.delete(keys.get(i), key.getStat().getVersion()));
                }
            }
            if (deletes.isEmpty()) {
                then.run();
            } else {
                errand.write(deletes, reply -> then.run());
            }
        });
    }
}
