package io.github.zklock.template.fresh;

import io.github.zklock.template.transaction.Participant;
import java.io.Serializable;

/**
 * A point in ZooKeeper's history. It may lie earlier than the time at which it was taken, but never later.
 *
 * @param zxid a transaction that had been committed by then
 * @param sweptKeys how many keys' nodes had been deleted by then; negative if that is not known
 */
public record Moment(long zxid, long sweptKeys) implements Serializable, Participant {

    /** Before anything happened. */
    public static final Moment UNKNOWN = new Moment(0, -1);
}
