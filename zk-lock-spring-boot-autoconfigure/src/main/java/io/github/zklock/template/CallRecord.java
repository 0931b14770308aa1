package io.github.zklock.template;

import io.github.zklock.engine.Grant;
import io.github.zklock.engine.Text;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports the end of one granted call, once its last key is released. */
final class CallRecord {

    private static final Logger log = LoggerFactory.getLogger(CallRecord.class);

    private final LockObserver.Call observed;
    private final AtomicInteger keys;
    private volatile boolean lost;

    CallRecord(LockObserver.Call observed, int keys) {
        this.observed = observed;
        this.keys = new AtomicInteger(keys);
    }

    /** True for the call's last key. */
    boolean released(Grant grant) {
        String loss = grant.loss();
        if (loss != null && !lost) {
            lost = true;
            log.warn("Lock {} was lost before its release: {}.", Text.quote(grant.key()), loss);
        }
        if (keys.decrementAndGet() > 0) {
            return false;
        }
        if (lost) {
            observed.lost();
        }
        observed.released();
        return true;
    }
}
