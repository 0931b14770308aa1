package io.github.zklock.template.fresh.jpa;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.collection.spi.PersistentIdentifierBag;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CollectionUtils;

/**
 * A three-way merge of one loaded collection, in place, since the caller may have passed it on. Elements that were
 * added to a set or bag, or removed from it, stay so. A list, map or array merges only if one side has left it alone.
 */
final class CollectionMerge {

    private final PersistentCollection<?> collection;
    private final CollectionEntry entry;
    private final CollectionPersister persister;
    private final Type keyType;
    private final Type elementType;
    private final Values values;
    private final boolean replaced;
    private final List<Element> loaded;
    private final List<Element> now;
    private final List<Element> stored;

    @SuppressWarnings("removal") // Hibernate 6 and 7 have no other way to these types.
    private CollectionMerge(
            PersistentCollection<?> collection, CollectionEntry entry, boolean replaced, Object stored, Values values) {
        this.collection = collection;
        this.entry = entry;
        this.persister = Objects.requireNonNull(entry.getLoadedPersister());
        this.keyType = persister.getIndexType();
        this.elementType = persister.getElementType();
        this.values = values;
        this.replaced = replaced;
        this.now = elements(collection.getValue());
        this.loaded = entry.getSnapshot() == null ? now : elements(contents(entry.getSnapshot()));
        this.stored = elements(stored);
    }

    /** {@code null} for a collection that has not been read. */
    static @Nullable CollectionMerge of(
            @Nullable Object loaded, @Nullable Object now, @Nullable Object stored, Values values) {
        PersistenceContext context = values.session().getPersistenceContextInternal();
        PersistentCollection<?> current = tracked(now, context);
        PersistentCollection<?> read = current != null ? current : tracked(loaded, context);
        if (read == null || !read.wasInitialized() || stored == null) {
            return null;
        }
        return new CollectionMerge(read, context.getCollectionEntry(read), current == null, stored, values);
    }

    boolean changesItsOwner() {
        return !persister.isInverse() && isUnsaved();
    }

    boolean isOutdated() {
        boolean reordered = persister.hasOrdering() && collection instanceof List<?> && !loaded.equals(stored);
        return differ(loaded, stored) || (reordered && !isUnsaved());
    }

    boolean isPossible() {
        // An array cannot grow, and the ids of an id bag's rows would not follow.
        if (replaced || persister.isArray() || collection instanceof PersistentIdentifierBag<?>) {
            return false;
        }
        if (persister.hasIndex()) {
            return !isUnsaved();
        }
        // Two who take the same element out, or put the same one in, must not both succeed.
        return without(without(loaded, now), stored).isEmpty()
                && Collections.disjoint(new HashSet<>(without(now, loaded)), without(stored, loaded));
    }

    void apply() {
        boolean unsaved = isUnsaved();
        List<Element> added = without(now, loaded);
        List<Element> removed = without(loaded, now);
        values.preload(
                elementType,
                stored.stream().<@Nullable Object>map(element -> element.value).toList());
        List<Element> fresh = adopted(without(now, added));
        fill(fresh);
        entry.postInitialize(collection, values.session());
        collection.clearDirty();
        if (unsaved) {
            List<Element> merged = without(fresh, removed);
            merged.addAll(added);
            fill(merged);
        }
    }

    /** The stored elements, as the very objects that the caller has wherever those are still there. */
    private List<Element> adopted(List<Element> kept) {
        Map<Element, Deque<Element>> own = new HashMap<>();
        kept.forEach(element ->
                own.computeIfAbsent(element, first -> new ArrayDeque<>(1)).add(element));
        List<Element> adopted = new ArrayList<>(stored.size());
        for (Element element : stored) {
            Deque<Element> same = own.get(element);
            adopted.add(same == null || same.isEmpty() ? element.adopt() : same.remove());
        }
        return adopted;
    }

    @SuppressWarnings("unchecked")
    private void fill(List<Element> elements) {
        if (collection instanceof Map<?, ?>) {
            Map<@Nullable Object, @Nullable Object> map = (Map<@Nullable Object, @Nullable Object>) collection;
            map.clear();
            elements.forEach(element -> map.put(element.key, element.value));
        } else {
            Collection<@Nullable Object> target = (Collection<@Nullable Object>) collection;
            target.clear();
            elements.forEach(element -> target.add(element.value));
        }
    }

    private boolean isUnsaved() {
        return replaced || differ(loaded, now);
    }

    private boolean differ(List<Element> a, List<Element> b) {
        return isList() ? !a.equals(b) : a.size() != b.size() || !without(a, b).isEmpty();
    }

    private boolean isList() {
        return persister.hasIndex() && !(collection instanceof Map<?, ?>);
    }

    /** The difference of two bags. */
    private static List<Element> without(List<Element> all, List<Element> some) {
        Map<Element, Integer> left = new HashMap<>();
        some.forEach(element -> left.merge(element, 1, Integer::sum));
        List<Element> rest = new ArrayList<>();
        for (Element element : all) {
            if (left.merge(element, -1, Integer::sum) < 0) {
                rest.add(element);
            }
        }
        return rest;
    }

    /** A set and an id bag keep their snapshots as the values of a map. */
    private Object contents(Object snapshot) {
        return snapshot instanceof Map<?, ?> map && !(collection instanceof Map<?, ?>) ? map.values() : snapshot;
    }

    private List<Element> elements(Object contents) {
        List<Element> elements = new ArrayList<>();
        if (contents instanceof Map<?, ?> map) {
            map.forEach((key, value) -> elements.add(new Element(key, value)));
        } else {
            Collection<?> all = contents instanceof Collection<?> some ? some : CollectionUtils.arrayToList(contents);
            all.forEach(value -> elements.add(new Element(null, value)));
        }
        return elements;
    }

    private static @Nullable PersistentCollection<?> tracked(@Nullable Object value, PersistenceContext context) {
        PersistentCollection<?> collection = value instanceof PersistentCollection<?> wrapper
                ? wrapper
                : value == null ? null : context.getCollectionHolder(value);
        CollectionEntry entry = collection == null ? null : context.getCollectionEntry(collection);
        return entry == null || entry.getLoadedPersister() == null ? null : collection;
    }

    /** Equal to another, of either session, that would be stored alike. Only a map's has a key. */
    private final class Element {

        final @Nullable Object key;
        final @Nullable Object value;

        Element(@Nullable Object key, @Nullable Object value) {
            this.key = key;
            this.value = value;
        }

        Element adopt() {
            return new Element(key == null ? null : values.adopt(keyType, key), values.adopt(elementType, value));
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Element element
                    && (key == null || values.same(keyType, key, element.key))
                    && values.same(elementType, value, element.value);
        }

        @Override
        public int hashCode() {
            return key == null ? values.hash(elementType, value) : values.hash(keyType, key);
        }
    }
}
