package io.github.zklock.template.fresh.jpa;

import io.github.zklock.StaleReadException;
import io.github.zklock.engine.format.Text;
import jakarta.persistence.PersistenceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.CacheMode;
import org.hibernate.Filter;
import org.hibernate.FlushMode;
import org.hibernate.Hibernate;
import org.hibernate.SessionFactory;
import org.hibernate.Transaction;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.internal.FilterImpl;
import org.hibernate.persister.entity.EntityPersister;

/**
 * Reads a persistence context again. Hibernate's own refresh would take a query for each entity, and throw away unsaved
 * changes. So copies are read in batches by a scratch session on the same connection, and merged into the objects that
 * the caller has. Nothing is changed until everything is known to merge.
 */
final class Refresh {

    static final int BATCH = 500;

    private Refresh() {}

    /** @throws StaleReadException when an unsaved change conflicts with what was read */
    static void run(SessionImplementor session, String key) {
        Map<EntityPersister, List<EntityMerge>> entities = stored(session);
        if (entities.isEmpty()) {
            return;
        }
        Connection connection =
                session.getJdbcCoordinator().getLogicalConnection().getPhysicalConnection();
        try (SessionImplementor scratch = openScratch(session, connection)) {
            // One transaction gives one state of the database, and PostgreSQL reads large objects in no other way.
            Transaction own = !session.isTransactionInProgress() && isLocal(session) && connection.getAutoCommit()
                    ? scratch.beginTransaction()
                    : null;
            try {
                entities.forEach((persister, merges) -> read(scratch, persister, merges));
                merge(session, entities.values().stream().flatMap(List::stream).toList());
            } finally {
                if (own != null) {
                    own.rollback();
                }
            }
        } catch (Conflict conflict) {
            throw new StaleReadException(
                    key,
                    "Lock " + Text.quote(key) + " was granted, but " + conflict.getMessage() + " has changed in the"
                            + " database since it was read, and the caller has an unsaved change that rests on the old"
                            + " value. The body did not run. Make that change inside the lock, or retry from the read.");
        } catch (SQLException | PersistenceException e) {
            throw new IllegalStateException(
                    "Lock " + Text.quote(key) + " was granted, but the entities that the caller had read could not be"
                            + " read again by id. Detach those that cannot be, or set freshReads = false if the body"
                            + " does not depend on any of them.",
                    e);
        }
    }

    private static boolean isLocal(SessionImplementor session) {
        return !session.getTransactionCoordinator()
                .getTransactionCoordinatorBuilder()
                .isJta();
    }

    private static Map<EntityPersister, List<EntityMerge>> stored(SessionImplementor session) {
        PersistenceContext context = session.getPersistenceContextInternal();
        Values values = new Values(session);
        Map<EntityPersister, List<EntityMerge>> entities = new LinkedHashMap<>();
        for (Map.Entry<Object, EntityEntry> managed : context.reentrantSafeEntityEntries()) {
            EntityEntry entry = managed.getValue();
            if (entry.isExistsInDatabase()
                    && (entry.getStatus() == Status.MANAGED || entry.getStatus() == Status.READ_ONLY)
                    && Hibernate.isInitialized(managed.getKey())
                    && !DeletedRow.isKnown(managed.getKey(), entry, context)) {
                entities.computeIfAbsent(entry.getPersister(), first -> new ArrayList<>())
                        .add(new EntityMerge(managed.getKey(), entry, values));
            }
        }
        return entities;
    }

    private static SessionImplementor openScratch(SessionImplementor session, Connection connection) {
        SessionFactory factory = session.getFactory();
        SessionImplementor scratch = factory.withOptions()
                .connection(connection)
                .tenantIdentifier(session.getTenantIdentifierValue())
                .autoJoinTransactions(false)
                .openSession()
                .unwrap(SessionImplementor.class);
        scratch.setHibernateFlushMode(FlushMode.MANUAL);
        scratch.setCacheMode(CacheMode.IGNORE);
        scratch.setFetchBatchSize(BATCH);
        Set.copyOf(scratch.getLoadQueryInfluencers().getEnabledFilterNames()).forEach(scratch::disableFilter);
        for (String name : session.getLoadQueryInfluencers().getEnabledFilterNames()) {
            Filter copy = scratch.enableFilter(name);
            ((FilterImpl) session.getEnabledFilter(name)).getParameters().forEach((parameter, value) -> {
                if (value instanceof Collection<?> list) {
                    copy.setParameterList(parameter, list);
                } else {
                    copy.setParameter(parameter, value);
                }
            });
        }
        return scratch;
    }

    private static void read(SessionImplementor scratch, EntityPersister persister, List<EntityMerge> merges) {
        List<Object> copies = Values.load(
                scratch,
                persister.getEntityName(),
                merges.stream().map(EntityMerge::id).toList());
        for (int i = 0; i < merges.size(); i++) {
            merges.get(i).found(copies.get(i), scratch);
        }
    }

    private static void merge(SessionImplementor session, List<EntityMerge> merges) {
        FlushMode flushMode = session.getHibernateFlushMode();
        // A flush now would write the stale columns.
        session.setHibernateFlushMode(FlushMode.MANUAL);
        try {
            List<EntityMerge> changed =
                    merges.stream().filter(EntityMerge::compare).toList();
            changed.forEach(EntityMerge::applyValues);
            // A set needs its elements' final hash codes, and a callback may look at anything.
            changed.forEach(EntityMerge::applyCollections);
            changed.forEach(EntityMerge::finish);
        } finally {
            session.setHibernateFlushMode(flushMode);
        }
    }
}
