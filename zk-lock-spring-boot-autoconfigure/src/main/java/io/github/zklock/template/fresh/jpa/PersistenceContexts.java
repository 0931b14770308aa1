package io.github.zklock.template.fresh.jpa;

import io.github.zklock.LockRequest;
import io.github.zklock.engine.call.Grant;
import io.github.zklock.engine.format.Text;
import io.github.zklock.template.GrantHook;
import io.github.zklock.template.fresh.KeyHistory;
import io.github.zklock.template.fresh.Moment;
import io.github.zklock.template.fresh.cache.HibernateCaches;
import io.github.zklock.template.transaction.Participant;
import io.github.zklock.template.transaction.RunningTransaction;
import io.github.zklock.template.transaction.ThreadTransactions;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.jdbc.internal.LogicalConnectionManagedImpl;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Brings the persistence contexts that are bound to the caller's thread up to date at each grant. */
public final class PersistenceContexts implements GrantHook {

    private static final Logger log = LoggerFactory.getLogger(PersistenceContexts.class);

    private static final int MOST_ENTITIES = 50_000;

    /** From here on it is cheaper to ask ZooKeeper whether the keys have had another holder than to read again. */
    private static final int MANY_ENTITIES = 500;

    private static final String LAST_REFRESH = "io.github.zklock.lastRefresh";

    private final AtomicBoolean warned = new AtomicBoolean();
    private final KeyHistory history;

    public PersistenceContexts(KeyHistory history) {
        this.history = history;
    }

    /** The connection that a thread-bound resource has taken, if it is a Hibernate session and has one. */
    public static @Nullable Connection connectionOf(Object resource) {
        SessionImplementor session = sessionOf(resource);
        return session != null && connection(session).isPhysicallyConnected()
                ? connection(session).getPhysicalConnection()
                : null;
    }

    @Override
    public Call beforeWait(LockRequest request, List<LockRequest.Claim> missing, Duration waitFor) {
        Map<Object, Object> resources = TransactionSynchronizationManager.getResourceMap();
        if (resources.isEmpty() || !request.freshReads()) {
            return Call.NONE;
        }
        List<Context> contexts = new ArrayList<>(1);
        for (Object resource : resources.values()) {
            if (resource instanceof EntityManagerHolder holder) {
                SessionImplementor session = sessionOf(holder);
                if (session != null) {
                    contexts.add(new Context(holder, session, request.key()));
                } else if (holder.getEntityManager().isOpen() && !warned.getAndSet(true)) {
                    log.warn("Only Hibernate's persistence contexts are brought up to date at a grant. With this"
                            + " provider, refresh inside the lock what was read before it.");
                }
            }
        }
        contexts.forEach(context -> context.beforeWait(missing, waitFor));
        return new Call() {
            @Override
            public void granted(List<Grant> grants) {
                contexts.forEach(context -> context.granted(grants));
            }
        };
    }

    private static @Nullable SessionImplementor sessionOf(Object resource) {
        return resource instanceof EntityManagerHolder holder
                        && holder.getEntityManager().isOpen()
                        && holder.getEntityManager().getDelegate() instanceof SessionImplementor session
                ? session
                : null;
    }

    private static LogicalConnectionImplementor connection(SessionImplementor session) {
        return session.getJdbcCoordinator().getLogicalConnection();
    }

    /** A refresh inside a transaction may have read its snapshot, so it says nothing once that has ended. */
    private static final class RefreshInTransaction implements Participant {
        @Nullable
        Moment moment;
    }

    /** One persistence context during one call. */
    private final class Context {

        private final EntityManagerHolder holder;
        private final SessionImplementor session;
        private final String key;
        private final int entities;
        private KeyHistory.@Nullable Inquiry sinceLastRefresh;

        Context(EntityManagerHolder holder, SessionImplementor session, String key) {
            this.holder = holder;
            this.session = session;
            this.key = key;
            this.entities = session.getPersistenceContextInternal().getNumberOfManagedEntities();
        }

        void beforeWait(List<LockRequest.Claim> claims, Duration waitFor) {
            if (entities > MOST_ENTITIES) {
                throw new IllegalStateException("Lock " + Text.quote(key) + " is asked for with " + entities
                        + " entities in the persistence context, which would all have to be read again; the limit is "
                        + MOST_ENTITIES + ". Take the lock first, or clear() the EntityManager as you go. If the body"
                        + " does not depend on them, set freshReads = false.");
            }
            releaseIdleConnection();
            Moment last = entities < MANY_ENTITIES ? null : lastRefresh();
            if (last != null && history.isReachable()) {
                sinceLastRefresh = history.since(last, claims, waitFor);
            }
        }

        void granted(List<Grant> grants) {
            HibernateCaches.passOver(session);
            if (entities == 0 || (sinceLastRefresh != null && sinceLastRefresh.takenBefore(grants) == null)) {
                return;
            }
            Moment start = entities < MANY_ENTITIES ? null : history.now();
            try {
                Refresh.run(session, key);
            } finally {
                releaseIdleConnection();
            }
            if (start != null) {
                noteRefresh(start);
            }
        }

        /** Behind open-in-view a session keeps its connection between transactions, and the holder may need it. */
        private void releaseIdleConnection() {
            LogicalConnectionImplementor connection = connection(session);
            if (connection.isPhysicallyConnected()
                    && connection instanceof LogicalConnectionManagedImpl
                    && !holder.isSynchronizedWithTransaction()
                    && !session.isTransactionInProgress()
                    && !connection.getResourceRegistry().hasRegisteredResources()) {
                connection.manualDisconnect();
            }
        }

        private @Nullable Moment lastRefresh() {
            RefreshInTransaction recent = inTransaction();
            if (recent != null && recent.moment != null) {
                return recent.moment;
            }
            return (Moment) session.getProperties().get(LAST_REFRESH);
        }

        private void noteRefresh(Moment start) {
            RefreshInTransaction recent = inTransaction();
            if (recent != null) {
                recent.moment = start;
            } else if (!session.isTransactionInProgress()) {
                session.setProperty(LAST_REFRESH, start);
            }
        }

        private @Nullable RefreshInTransaction inTransaction() {
            List<RunningTransaction> running = ThreadTransactions.running();
            return running.isEmpty() ? null : running.get(0).join(session, RefreshInTransaction::new);
        }
    }
}
