package io.github.zklock.template;

import io.github.zklock.LockUnavailableException;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.format.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** The calls that have keys, so that a shutdown can wait for them. */
final class OpenCalls {

    private final Set<CallRecord> calls = ConcurrentHashMap.newKeySet();
    private volatile boolean refusing;

    /** Returns a tenure with one user for each grant. */
    List<Tenure> begin(CallRecord call, List<Grant> grants) {
        calls.add(call);
        call.acquired(grants.size());
        if (grants.size() == 1) {
            return List.of(new Tenure(grants.get(0), call));
        }
        List<Tenure> tenures = new ArrayList<>(grants.size());
        for (Grant grant : grants) {
            tenures.add(new Tenure(grant, call));
        }
        return tenures;
    }

    void remove(CallRecord call) {
        calls.remove(call);
    }

    void refuseNew() {
        refusing = true;
    }

    /** Asked again after {@link #begin}, so that either the shutdown sees the call or the call sees the shutdown. */
    boolean isRefusing() {
        return refusing;
    }

    static LockUnavailableException refusal(String key) {
        return new LockUnavailableException(
                key, "Lock " + Text.quote(key) + " cannot be taken: the application is shutting down.", null);
    }

    /** Tells whether one of the calls that are open now is still at work. Those of {@code waiter} do not count. */
    BooleanSupplier presentWork(Thread waiter) {
        List<CallRecord> present = List.copyOf(calls);
        return () -> present.stream().anyMatch(call -> calls.contains(call) && call.isAtWorkBeside(waiter));
    }
}
