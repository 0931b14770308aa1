package io.github.zklock.aop.key;

import io.github.zklock.aop.check.Declaration;
import io.github.zklock.aop.check.Mistake;
import io.github.zklock.aop.check.Names;
import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.core.ResolvableType;

/** A locked method's parameters, by name or by position. */
public final class Parameters {

    private static final ParameterNameDiscoverer DISCOVERER = new DefaultParameterNameDiscoverer();
    private static final Pattern POSITION = Pattern.compile("[pa]\\d{1,3}");

    private final Declaration declaration;
    private final @Nullable List<String> names;

    public Parameters(Declaration declaration) {
        this.declaration = declaration;
        List<String> annotated = namesOf(declaration.annotated());
        this.names = annotated != null ? annotated : namesOf(declaration.method());
    }

    List<String> names() {
        return names != null ? names : List.of();
    }

    int indexOf(String name) {
        int index = names().indexOf(name);
        if (index >= 0) {
            return index;
        }
        if (POSITION.matcher(name).matches()) {
            int position = Integer.parseInt(name.substring(1));
            int count = declaration.method().getParameterCount();
            if (position >= count) {
                throw new Mistake(
                        "names #" + name + ", but the method has " + count + " parameter(s)", "Count from #p0.");
            }
            return position;
        }
        if (names == null) {
            throw new Mistake(
                    "names \"" + name + "\", but the class file has no parameter names",
                    "Compile with -parameters, or name the parameter by its position: #p0, #p1.");
        }
        throw new Mistake(
                "names no parameter", Names.suggest(name, names, "The method has none. For a literal #, write ##."));
    }

    ResolvableType type(int index) {
        return ResolvableType.forMethodParameter(declaration.method(), index, declaration.beanType());
    }

    private static @Nullable List<String> namesOf(Method method) {
        String[] found = DISCOVERER.getParameterNames(method);
        return found != null ? List.of(found) : null;
    }
}
