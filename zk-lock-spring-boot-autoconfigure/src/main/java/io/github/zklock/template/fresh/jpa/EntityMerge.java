package io.github.zklock.template.fresh.jpa;

import io.github.zklock.engine.format.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.hibernate.Hibernate;
import org.hibernate.LockMode;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.ComponentType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * A three-way merge of one entity, value by value: as it was <i>loaded</i>, as it is <i>now</i>, and as it is
 * <i>stored</i>. Hibernate writes every column, so a stale one must be replaced also where another has been changed.
 */
final class EntityMerge {

    private final Object entity;
    private final EntityEntry entry;
    private final EntityPersister persister;
    private final Values values;
    private final List<CollectionMerge> collections = new ArrayList<>(0);

    /** Both are {@code null} for a row that is gone. */
    private @Nullable Object copy;

    private @Nullable SessionImplementor scratch;
    private @Nullable Object[] stored = {};
    private boolean outdated;
    private boolean unsaved;

    EntityMerge(Object entity, EntityEntry entry, Values values) {
        this.entity = entity;
        this.entry = entry;
        this.persister = entry.getPersister();
        this.values = values;
    }

    Object id() {
        return entry.getId();
    }

    void found(@Nullable Object row, SessionImplementor scratch) {
        if (row != null) {
            this.copy = Hibernate.unproxy(row);
            this.scratch = scratch;
        }
    }

    /**
     * Tells whether there is anything to apply, and changes nothing.
     *
     * @throws Conflict if both sides have changed one value, even to the same: each may have taken one off
     */
    boolean compare() {
        Type[] types = persister.getPropertyTypes();
        Object[] now = persister.getValues(entity);
        Object[] loaded = loaded(now);
        if (copy == null || scratch == null) {
            if (IntStream.range(0, types.length).anyMatch(i -> !values.same(types[i], loaded[i], now[i]))) {
                throw conflict("");
            }
            return true;
        }
        stored = read(copy, scratch, loaded);
        for (int i = 0; i < types.length; i++) {
            compare(persister.getPropertyNames()[i], types[i], loaded[i], now[i], stored[i]);
        }
        // A version is there so that any two changes of a row conflict.
        if (hasNewVersion() && (unsaved || entry.getLockMode().requiresVersion())) {
            throw conflict("." + persister.getPropertyNames()[versionIndex()]);
        }
        return outdated || !collections.isEmpty();
    }

    void applyValues() {
        if (copy == null) {
            DeletedRow.hide(entity, entry, values);
            return;
        }
        Type[] types = persister.getPropertyTypes();
        Object[] now = persister.getValues(entity);
        @Nullable Object[] loaded = loaded(now);
        for (int i = 0; i < types.length; i++) {
            if (!isLazy(loaded[i], stored[i]) && !values.same(types[i], loaded[i], stored[i])) {
                Object was = values.copy(types[i], loaded[i]);
                persister.setValue(entity, i, merge(types[i], was, now[i], stored[i]));
                loaded[i] = merge(types[i], was, values.copy(types[i], was), stored[i]);
            }
        }
        if (hasNewVersion()) {
            LockMode lockMode = entry.getLockMode();
            entry.postUpdate(entity, entry.getLoadedState(), Objects.requireNonNull(stored[versionIndex()]));
            entry.setLockMode(lockMode);
        }
    }

    void applyCollections() {
        collections.forEach(CollectionMerge::apply);
    }

    void finish() {
        if (copy != null) {
            values.session().getFactory().getEventEngine().getCallbackRegistry().postLoad(entity);
        }
    }

    /** A read-only entity keeps no loaded state, and none of its changes would be saved. */
    private Object[] loaded(Object[] now) {
        return Objects.requireNonNullElse(entry.getLoadedState(), now);
    }

    private Object[] read(Object row, SessionImplementor from, Object[] loaded) {
        Object[] state = Objects.requireNonNullElseGet(
                from.getPersistenceContextInternal().getEntry(row).getLoadedState(),
                () -> from.getEntityPersister(null, row).getValues(row));
        if (state.length != loaded.length) {
            throw conflict("");
        }
        for (int i = 0; i < state.length; i++) {
            if (Values.isUnfetched(state[i]) && !Values.isUnfetched(loaded[i])) {
                state[i] = ((LazyPropertyInitializer) persister)
                        .initializeLazyProperty(persister.getPropertyNames()[i], row, from);
            }
        }
        return state;
    }

    private void compare(
            String path, Type type, @Nullable Object loaded, @Nullable Object now, @Nullable Object stored) {
        if (isLazy(loaded, stored)) {
            return;
        }
        if (type.isCollectionType()) {
            compareCollection(path, loaded, now, stored);
        } else if (type instanceof ComponentType component && mergesByPart(loaded, now, stored)) {
            Object[] loadedParts = component.getPropertyValues(loaded);
            Object[] nowParts = component.getPropertyValues(now);
            Object[] storedParts = component.getPropertyValues(stored);
            for (int i = 0; i < component.getSubtypes().length; i++) {
                String part = path + "." + component.getPropertyNames()[i];
                compare(part, component.getSubtypes()[i], loadedParts[i], nowParts[i], storedParts[i]);
            }
        } else {
            boolean ours = !values.same(type, loaded, now);
            boolean theirs = !values.same(type, loaded, stored);
            if (ours && theirs && !isOursSinceItWasWritten()) {
                throw conflict("." + path);
            }
            unsaved |= ours;
            outdated |= theirs;
        }
    }

    private void compareCollection(
            String path, @Nullable Object loaded, @Nullable Object now, @Nullable Object stored) {
        CollectionMerge merge = CollectionMerge.of(loaded, now, stored, values);
        if (merge == null) {
            return;
        }
        unsaved |= merge.changesItsOwner();
        if (merge.isOutdated()) {
            if (!merge.isPossible()) {
                throw conflict("." + path);
            }
            collections.add(merge);
        }
    }

    private @Nullable Object merge(Type type, @Nullable Object loaded, @Nullable Object now, @Nullable Object stored) {
        if (values.same(type, loaded, stored)) {
            return now;
        }
        if (type instanceof ComponentType component && mergesByPart(loaded, now, stored)) {
            Object[] loadedParts = component.getPropertyValues(loaded);
            @Nullable Object[] parts = component.getPropertyValues(now);
            Object[] storedParts = component.getPropertyValues(stored);
            for (int i = 0; i < component.getSubtypes().length; i++) {
                parts[i] = merge(component.getSubtypes()[i], loadedParts[i], parts[i], storedParts[i]);
            }
            return component.replacePropertyValues(now, parts, values.session());
        }
        return values.same(type, loaded, now) ? values.adopt(type, stored) : now;
    }

    /** This transaction has written the whole row and so has it locked: what differs is the database's own doing. */
    private boolean isOursSinceItWasWritten() {
        return entry.getLockMode() == LockMode.WRITE
                && !persister.getEntityMetamodel().isDynamicUpdate();
    }

    private boolean hasNewVersion() {
        return persister.isVersioned()
                && !values.same(persister.getVersionType(), entry.getVersion(), stored[versionIndex()]);
    }

    private int versionIndex() {
        return persister.getVersionMapping().getVersionAttribute().getStateArrayPosition();
    }

    private static boolean isLazy(@Nullable Object loaded, @Nullable Object stored) {
        return Values.isUnfetched(loaded) || Values.isUnfetched(stored);
    }

    private static boolean mergesByPart(@Nullable Object loaded, @Nullable Object now, @Nullable Object stored) {
        return loaded != null
                && now != null
                && stored != null
                && loaded.getClass() == now.getClass()
                && loaded.getClass() == stored.getClass();
    }

    private Conflict conflict(String path) {
        return new Conflict(ClassUtils.getShortName(entry.getEntityName()) + path + " of the row "
                + Text.quote(String.valueOf(entry.getId())));
    }
}
