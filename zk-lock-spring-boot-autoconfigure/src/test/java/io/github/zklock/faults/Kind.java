package io.github.zklock.faults;

import io.github.zklock.HeldLock;
import io.github.zklock.LockMode;
import io.github.zklock.LockRequest;
import io.github.zklock.testbed.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Every kind of lock, each on keys of its own, so that one fault can strike them all. */
enum Kind {
    EXCLUSIVE,
    READ,
    WRITE,
    PERMITS,
    SEVERAL_KEYS,
    HOLD_AT_LEAST;

    static final List<Kind> ALL = List.of(values());

    /** Its only key, or its first. */
    String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    LockRequest request() {
        LockRequest plain = LockRequest.of(key()).waitFor(Patience.LIMIT);
        return switch (this) {
            case EXCLUSIVE -> plain;
            case READ -> plain.mode(LockMode.READ);
            case WRITE -> plain.mode(LockMode.WRITE);
            case PERMITS -> plain.permits(2);
            case SEVERAL_KEYS ->
                LockRequest.of(List.of(key(), key() + "-2", key() + "-3")).waitFor(Patience.LIMIT);
            case HOLD_AT_LEAST -> plain.holdAtLeast(Duration.ofMillis(1));
        };
    }

    /** A request that has to wait once this kind is {@linkplain #occupy occupied}. */
    LockRequest rival() {
        return switch (this) {
            case READ -> request().mode(LockMode.WRITE);
            case WRITE -> request().mode(LockMode.READ);
            default -> request();
        };
    }

    /** How many holds it takes to keep a rival out. */
    int seats() {
        return request().claims().get(0).kind().permits();
    }

    /** Its element of a list that has one for each kind. */
    <T> T pick(List<T> perKind) {
        return perKind.get(ALL.indexOf(this));
    }

    List<HeldLock> occupy(Client client) {
        return Stream.generate(() -> client.take(request())).limit(seats()).toList();
    }

    static List<HeldLock> occupyAll(Client client) {
        return ALL.stream().flatMap(kind -> kind.occupy(client).stream()).toList();
    }
}
