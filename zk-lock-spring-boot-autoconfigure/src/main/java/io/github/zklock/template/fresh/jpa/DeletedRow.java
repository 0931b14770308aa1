package io.github.zklock.template.fresh.jpa;

import java.util.stream.IntStream;
import org.hibernate.StaleObjectStateException;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * An entity whose row is gone. The session no longer finds it by its id and never writes it, which could undo a delete
 * that only set a flag. It is not detached, since a change to it must fail the commit and not be dropped in silence.
 */
final class DeletedRow implements TransactionObserver {

    private final Object entity;
    private final EntityEntry entry;
    private final Values values;
    private final Type[] types;
    private @Nullable Object[] state;

    private DeletedRow(Object entity, EntityEntry entry, Values values) {
        this.entity = entity;
        this.entry = entry;
        this.values = values;
        this.types = entry.getPersister().getPropertyTypes();
        this.state = copyOfState();
    }

    static void hide(Object entity, EntityEntry entry, Values values) {
        SessionImplementor session = values.session();
        session.setReadOnly(entity, true);
        session.getPersistenceContextInternal().removeProxy(entry.getEntityKey());
        session.getPersistenceContextInternal().removeEntityHolder(entry.getEntityKey());
        session.getTransactionCoordinator().addObserver(new DeletedRow(entity, entry, values));
    }

    @SuppressWarnings("ReferenceEquality") // A new row with the same id is another object.
    static boolean isKnown(Object entity, EntityEntry entry, PersistenceContext context) {
        return context.getEntity(entry.getEntityKey()) != entity;
    }

    @Override
    public void beforeCompletion() {
        @Nullable Object[] before = state;
        state = copyOfState();
        if (values.session().getPersistenceContextInternal().isEntryFor(entity)
                && IntStream.range(0, types.length).anyMatch(i -> !values.same(types[i], before[i], state[i]))) {
            throw new StaleObjectStateException(entry.getEntityName(), entry.getId());
        }
    }

    @Override
    public void afterBegin() {}

    @Override
    public void afterCompletion(boolean successful, boolean delayed) {}

    private @Nullable Object[] copyOfState() {
        @Nullable Object[] copy = entry.getPersister().getValues(entity);
        for (int i = 0; i < types.length; i++) {
            copy[i] = values.copy(types[i], copy[i]);
        }
        return copy;
    }
}
