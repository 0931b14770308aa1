package io.github.zklock.template.fresh.jpa;

import java.sql.Blob;
import java.sql.Clob;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.hibernate.type.ComponentType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** Compares mapped values across two sessions, and carries them over into the caller's. */
record Values(SessionImplementor session) {

    private static final Duration FINEST_COLUMN = Duration.ofNanos(1000);

    /** In the order of {@code ids}, with {@code null} for a row that is not there. */
    static List<Object> load(Session from, String entityName, List<Object> ids) {
        return from.byMultipleIds(entityName)
                .withBatchSize(Refresh.BATCH)
                .enableSessionCheck(true)
                .multiLoad(ids);
    }

    /** The stand-in for a lazy attribute of an enhanced class. */
    static boolean isUnfetched(@Nullable Object value) {
        return LazyPropertyInitializer.UNFETCHED_PROPERTY.equals(value);
    }

    /** Whether both would be stored alike. Collections are compared apart. */
    @SuppressWarnings("ReferenceEquality")
    boolean same(Type type, @Nullable Object a, @Nullable Object b) {
        if (a == b || type.isCollectionType()) {
            return true;
        }
        if (isUnfetched(a) || isUnfetched(b)) {
            return false;
        }
        if (type instanceof ComponentType component) {
            Type[] types = component.getSubtypes();
            Object[] first = component.getPropertyValues(a);
            Object[] second = component.getPropertyValues(b);
            return (a == null || b == null || a.getClass() == b.getClass())
                    && IntStream.range(0, types.length).allMatch(i -> same(types[i], first[i], second[i]));
        }
        if (a == null || b == null) {
            return false;
        }
        if (type.isAssociationType()) {
            EntityKey key = keyOf(a);
            return key != null && key.equals(keyOf(b));
        }
        return type.isEqual(a, b, session.getFactory()) || storedAlike(type, a, b);
    }

    /** Agrees with {@link #same}. */
    int hash(Type type, @Nullable Object value) {
        if (type instanceof ComponentType component) {
            Object[] parts = component.getPropertyValues(value);
            return IntStream.range(0, component.getSubtypes().length)
                    .reduce(0, (hash, i) -> 31 * hash + hash(component.getSubtypes()[i], parts[i]));
        }
        if (value == null) {
            return 0;
        }
        if (type.isAssociationType()) {
            EntityKey key = keyOf(value);
            return key == null ? System.identityHashCode(value) : key.hashCode();
        }
        return type.isMutable() || value instanceof Temporal ? 0 : type.getHashCode(value, session.getFactory());
    }

    /** A value of the scratch session as the caller's session would have read it. */
    @Nullable
    Object adopt(Type type, @Nullable Object value) {
        if (value == null || type.isCollectionType()) {
            return null;
        }
        if (type instanceof ComponentType component) {
            @Nullable Object[] parts = component.getPropertyValues(value);
            for (int i = 0; i < component.getSubtypes().length; i++) {
                parts[i] = adopt(component.getSubtypes()[i], parts[i]);
            }
            return component.replacePropertyValues(copy(type, value), parts, session);
        }
        EntityKey key = type.isAssociationType() ? keyOf(value) : null;
        if (key != null) {
            return session.internalLoad(
                    key.getEntityName(), key.getIdentifier(), Hibernate.isInitialized(value), false);
        }
        return copy(type, value);
    }

    /** Reads in batches the entities that {@link #adopt} would read one by one. */
    void preload(Type type, Collection<@Nullable Object> values) {
        if (!type.isAssociationType()) {
            return;
        }
        Map<String, List<Object>> missing = new LinkedHashMap<>();
        for (Object value : values) {
            EntityKey key = value == null ? null : keyOf(value);
            if (key != null && !session.getPersistenceContextInternal().containsEntity(key)) {
                missing.computeIfAbsent(key.getEntityName(), first -> new ArrayList<>())
                        .add(key.getIdentifier());
            }
        }
        missing.forEach((entityName, ids) -> load(session, entityName, ids));
    }

    @Nullable
    Object copy(Type type, @Nullable Object value) {
        return value == null || isUnfetched(value) ? value : type.deepCopy(value, session.getFactory());
    }

    /** An entity's key, which loads no proxy; {@code null} for one with no id yet. */
    private @Nullable EntityKey keyOf(Object entity) {
        LazyInitializer proxy = HibernateProxy.extractLazyInitializer(entity);
        EntityPersister persister = proxy == null
                ? session.getEntityPersister(null, entity)
                : session.getFactory().getMappingMetamodel().getEntityDescriptor(proxy.getEntityName());
        Object id = proxy == null ? persister.getIdentifier(entity, session) : proxy.getInternalIdentifier();
        return id == null ? null : session.generateEntityKey(id, persister);
    }

    private boolean storedAlike(Type type, Object a, Object b) {
        // A time that was saved here keeps digits that its column has not.
        if (a instanceof Temporal first && b instanceof Temporal second && first.isSupported(ChronoUnit.NANOS)) {
            return Duration.between(first, second).abs().compareTo(FINEST_COLUMN) < 0;
        }
        // A large object is a handle that cannot be compared, and that reads the row when it is used.
        if (a instanceof Blob || a instanceof Clob) {
            return true;
        }
        // A class behind a converter often has no equals.
        return type.isMutable()
                && Objects.deepEquals(type.disassemble(a, session, null), type.disassemble(b, session, null));
    }
}
