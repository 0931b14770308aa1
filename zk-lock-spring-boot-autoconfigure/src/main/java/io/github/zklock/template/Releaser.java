package io.github.zklock.template;

import io.github.zklock.engine.LockEngine;
import io.github.zklock.engine.call.Grant;
import java.util.ArrayList;
import java.util.List;

/** Gives keys back to the engine when their last user leaves. */
final class Releaser {

    private final LockEngine engine;
    private final OpenCalls openCalls;

    Releaser(LockEngine engine, OpenCalls openCalls) {
        this.engine = engine;
        this.openCalls = openCalls;
    }

    void drop(List<Tenure> tenures) {
        if (tenures.size() == 1) {
            drop(tenures.get(0));
            return;
        }
        List<Tenure> ended = end(tenures);
        if (!ended.isEmpty()) {
            engine.release(grantsOf(ended));
            ended.forEach(this::report);
        }
    }

    private void drop(Tenure tenure) {
        if (end(tenure)) {
            engine.release(List.of(DerivedGrant.backingOf(tenure.grant)));
            report(tenure);
        }
    }

    void dropAsync(List<Tenure> tenures, Runnable then) {
        List<Tenure> ended = end(tenures);
        engine.releaseAsync(grantsOf(ended), () -> {
            ended.forEach(this::report);
            then.run();
        });
    }

    /** The rest of this key's work is off its thread, which deadlock detection must not blame for it. */
    void disown(Tenure tenure) {
        engine.disown(DerivedGrant.backingOf(tenure.grant));
        tenure.call.leftItsThread();
    }

    /** Returns the tenures that have no user left, whose release must follow. */
    private List<Tenure> end(List<Tenure> tenures) {
        if (tenures.isEmpty()) {
            return tenures;
        }
        List<Tenure> ended = new ArrayList<>(tenures.size());
        for (Tenure tenure : tenures) {
            if (end(tenure)) {
                ended.add(tenure);
            }
        }
        return ended;
    }

    private boolean end(Tenure tenure) {
        boolean last = tenure.drop();
        long linger = last ? tenure.timeToLinger() : 0;
        if (linger > 0 && tenure.grant.loss() == null) {
            engine.claims().keepTaken(DerivedGrant.backingOf(tenure.grant), linger);
        }
        return last;
    }

    private static List<Grant> grantsOf(List<Tenure> tenures) {
        List<Grant> grants = new ArrayList<>(tenures.size());
        tenures.forEach(tenure -> grants.add(DerivedGrant.backingOf(tenure.grant)));
        return grants;
    }

    private void report(Tenure tenure) {
        if (tenure.grant instanceof DerivedGrant derived) {
            derived.afterRelease().run();
        }
        if (tenure.call.released(tenure.grant)) {
            openCalls.remove(tenure.call);
        }
    }
}
