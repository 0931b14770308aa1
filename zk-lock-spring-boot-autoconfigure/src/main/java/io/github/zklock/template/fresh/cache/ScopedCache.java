package io.github.zklock.template.fresh.cache;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** A cache as one holder sees it: only a value that was computed under the hold is a hit. All else is passed on. */
record ScopedCache(Cache cache, FreshScope scope) implements Cache {

    @Override
    public @Nullable ValueWrapper get(Object key) {
        ValueWrapper hit = cache.get(key);
        return hit != null && scope.computed(entry(key), hit.get()) ? hit : null;
    }

    @Override
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        return get(key) == null ? null : cache.get(key, type);
    }

    @Override
    @SuppressWarnings("unchecked") // The loader's own earlier result.
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        ValueWrapper hit = get(key);
        if (hit != null) {
            return (T) hit.get();
        }
        T value;
        try {
            value = loader.call();
        } catch (Exception e) {
            throw new ValueRetrievalException(key, loader, e);
        }
        put(key, value);
        return value;
    }

    /** Always a miss, since to look might block. */
    @Override
    public @Nullable CompletableFuture<?> retrieve(Object key) {
        return null;
    }

    @Override
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        return loader.get().thenApply(value -> {
            put(key, value);
            return value;
        });
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        cache.put(key, value);
        scope.remember(entry(key), value);
    }

    @Override
    public void evict(Object key) {
        cache.evict(key);
    }

    @Override
    public boolean evictIfPresent(Object key) {
        return cache.evictIfPresent(key);
    }

    @Override
    public void clear() {
        cache.clear();
    }

    @Override
    public boolean invalidate() {
        return cache.invalidate();
    }

    @Override
    public String getName() {
        return cache.getName();
    }

    @Override
    public Object getNativeCache() {
        return cache.getNativeCache();
    }

    private Object entry(Object key) {
        return List.of(cache.getName(), key);
    }
}
