package io.github.zklock.aop.key;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * A compiled way from a call's arguments to one value.
 *
 * @param source how the user wrote it
 * @param type as much of its type as is known before the call
 */
record Value(String source, ResolvableType type, Function<@Nullable Object[], @Nullable Object> reader) {

    static Value literal(String text) {
        return new Value(text, ResolvableType.forClass(String.class), arguments -> text);
    }

    /** Compiles {@code parameter.property.property}. A null on the way gives null. */
    static Value path(String path, Parameters parameters) {
        String[] steps = path.split("\\.", -1);
        int index = parameters.indexOf(steps[0]);
        Value value = new Value("#" + steps[0], parameters.type(index), arguments -> arguments[index]);
        for (int i = 1; i < steps.length; i++) {
            value = value.property(steps[i]);
        }
        return value;
    }

    @Nullable
    Object read(@Nullable Object[] arguments) {
        return reader.apply(arguments);
    }

    private Value property(String name) {
        Property property = Property.find(type, name);
        return new Value(source + "." + name, property.type(), arguments -> {
            Object owner = read(arguments);
            return owner != null ? property.read(owner) : null;
        });
    }
}
