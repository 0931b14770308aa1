package io.github.zklock.engine.key;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link KeyMachine} wants sent. */
sealed interface KeyRequest {

    /**
     * One transaction, in this order. With nothing in it, it only brings our server up to date.
     *
     * @param deletes finished nodes
     * @param reseats nodes to delete and create again under their own names
     * @param joining the node to add to the queue, if any
     * @param createsKey whether the key's node is to be created along with it
     */
    record Write(
            List<OwnNode> deletes,
            List<OwnNode> reseats,
            @Nullable OwnNode joining,
            boolean createsKey) implements KeyRequest {}

    record ListChildren(boolean watch) implements KeyRequest {}

    /** Reads the origin of a node whose creation was never answered. */
    record ReadOrigin(OwnNode node) implements KeyRequest {}

    /** Deletes a key's node that has run out of sequence numbers. */
    record DeleteKey(int version) implements KeyRequest {}

    /** Sets and removes watches on children. Other requests need not wait for these. */
    record Watch(List<String> set, List<String> remove) implements KeyRequest {}
}
