package io.github.zklock.aop.key;

import io.github.zklock.aop.check.Declaration;
import io.github.zklock.aop.check.Mistake;
import io.github.zklock.aop.check.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A locked method's parameters, by name or by position. */
public final class Parameters {

    private final Declaration declaration;
    private final @Nullable List<String> names;

    public Parameters(Declaration declaration) {
        this.declaration = declaration;
        this.names = declaration.parameterNames();
    }

    List<String> names() {
        return names != null ? names : List.of();
    }

    int indexOf(String name) {
        int position = declaration.positionOf(name);
        if (position >= 0) {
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

    Root root() {
        return new Root(declaration.method().getName(), ClassUtils.getUserClass(declaration.beanType()));
    }

    ResolvableType type(int index) {
        return ResolvableType.forMethodParameter(declaration.method(), index, declaration.beanType());
    }
}
