package io.github.zklock.aop.check;

import io.github.zklock.ZkLock;
import io.github.zklock.aop.check.SelfCallReader.SelfCall;
import io.github.zklock.aop.check.SelfCallReader.Site;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Refuses a class that calls one of its locked methods through {@code this}, and so past its proxy, unless the caller
 * holds the same template. A private method or a lambda holds what all of its own callers hold.
 */
public final class SelfCalls {

    private final Class<?> type;
    private final Map<Method, Declaration> locked;
    private final Set<Class<?>> supertypes = new HashSet<>();
    private final List<SelfCall> calls = new ArrayList<>();
    private final Map<Site, Method> declared = new HashMap<>();
    private final Map<String, Method> virtual = new HashMap<>();
    private final Map<Site, List<SelfCall>> byCallee = new HashMap<>();

    private SelfCalls(Class<?> type, Map<Method, Declaration> locked) {
        this.type = type;
        this.locked = locked;
    }

    public static void check(Map<Method, Declaration> locked) {
        Class<?> type = locked.values().iterator().next().beanType();
        SelfCalls graph = new SelfCalls(type, locked);
        graph.read(type);
        graph.calls.forEach(graph::check);
    }

    private void read(@Nullable Class<?> owner) {
        if (owner == null || !AnnotationUtils.isCandidateClass(owner, ZkLock.class) || !supertypes.add(owner)) {
            return;
        }
        for (Method method : ReflectionUtils.getDeclaredMethods(owner)) {
            String descriptor = Type.getMethodDescriptor(method);
            declared.put(
                    new Site(Type.getInternalName(method.getDeclaringClass()), method.getName(), descriptor), method);
            if (!Modifier.isPrivate(method.getModifiers())) {
                virtual.putIfAbsent(method.getName() + descriptor, method);
            }
        }
        for (SelfCall call : SelfCallReader.read(owner)) {
            calls.add(call);
            byCallee.computeIfAbsent(call.callee(), unused -> new ArrayList<>()).add(call);
        }
        read(owner.getSuperclass());
        for (Class<?> contract : owner.getInterfaces()) {
            read(contract);
        }
    }

    private void check(SelfCall call) {
        Method method = isPrivate(call.callee())
                ? null
                : virtual.get(call.callee().name() + call.callee().descriptor());
        Declaration callee = declarationOf(method);
        Site unlocked = callee != null ? unlockedCaller(call, callee, new HashSet<>()) : null;
        if (callee != null && unlocked != null) {
            throw new InvalidZkLockException(
                    callee.method(),
                    new Mistake(
                            describe(unlocked) + " calls it through \"this\", which skips the proxy, so it would run"
                                    + " unlocked",
                            "Move one of the two to another bean, or inject the bean into itself with @Lazy and call"
                                    + " that. A caller with the same @ZkLock may call it directly."));
        }
    }

    /** A method that leads to this call without the callee's locks; null when there is none. */
    private @Nullable Site unlockedCaller(SelfCall call, Declaration callee, Set<Site> visited) {
        Site caller = call.caller();
        if (!call.inline()) {
            return caller;
        }
        if (!isPrivate(caller)) {
            Declaration own = declarationOf(declared.get(caller));
            return own != null && holdsAll(own, callee) ? null : caller;
        }
        List<SelfCall> outerCalls = byCallee.get(caller);
        if (outerCalls == null) {
            return caller;
        }
        if (visited.add(caller)) {
            for (SelfCall outer : outerCalls) {
                Site unlocked = unlockedCaller(outer, callee, visited);
                if (unlocked != null) {
                    return unlocked;
                }
            }
        }
        return null;
    }

    private static boolean holdsAll(Declaration caller, Declaration callee) {
        return callee.locks().stream()
                .allMatch(needed -> caller.locks().stream()
                        .anyMatch(held -> caller.template(held).equals(callee.template(needed))
                                && Declaration.kind(held).covers(Declaration.kind(needed))
                                && (held.condition().isBlank()
                                        || held.condition().equals(needed.condition()))));
    }

    private @Nullable Declaration declarationOf(@Nullable Method method) {
        return method != null ? locked.get(Declarations.implementation(method, type)) : null;
    }

    private boolean isPrivate(Site site) {
        Method method = declared.get(site);
        return method != null && Modifier.isPrivate(method.getModifiers());
    }

    private String describe(Site site) {
        Method method = declared.get(site);
        List<SelfCall> creations = byCallee.get(site);
        if (method != null && method.isSynthetic() && creations != null) {
            return describe(creations.get(0).caller());
        }
        String owner = site.owner().substring(site.owner().lastIndexOf('/') + 1);
        if (method == null) {
            return site.name().equals("<init>") ? "the constructor of " + owner : owner + "." + site.name();
        }
        return Names.of(method);
    }
}
