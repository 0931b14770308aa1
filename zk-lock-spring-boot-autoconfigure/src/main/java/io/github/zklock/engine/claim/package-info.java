/**
 * Claims that outlive a session: reservations and minimum holds. A claim is a persistent node in its key's queue, which
 * never changes, and a record that says when it ends. Every change names the record's version. Start reading at {@code
 * Claims}. The engine's lock guards all state here but that of {@code ClaimDesk}.
 */
@NullMarked
package io.github.zklock.engine.claim;

import org.jspecify.annotations.NullMarked;
