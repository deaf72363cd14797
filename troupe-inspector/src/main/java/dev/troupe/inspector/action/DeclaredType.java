package dev.troupe.inspector.action;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A class with the values of its type variables. What is not declared is {@code Object}, which no JSON fits. */
record DeclaredType(Class<?> raw, Map<Type, DeclaredType> variables) {
    private static final DeclaredType UNKNOWN = of(Object.class);

    static DeclaredType of(Class<?> raw) {
        return new DeclaredType(raw, Map.of());
    }

    /** Resolves a type that is written inside this class. */
    DeclaredType resolve(Type type) {
        return switch (type) {
            case Class<?> plain -> of(plain);
            case ParameterizedType generic -> {
                var named = (Class<?>) generic.getRawType();
                var values = new HashMap<Type, DeclaredType>();
                for (Type argument : generic.getActualTypeArguments()) {
                    values.put(named.getTypeParameters()[values.size()], resolve(argument));
                }
                yield new DeclaredType(named, values);
            }
            case WildcardType wildcard -> resolve(wildcard.getUpperBounds()[0]);
            case TypeVariable<?> variable -> {
                DeclaredType value = variables.getOrDefault(variable, UNKNOWN);
                Type bound = variable.getBounds()[0];
                // A bound may mention its own variable, so its arguments are left out.
                yield value.equals(UNKNOWN)
                        ? resolve(bound instanceof ParameterizedType generic ? generic.getRawType() : bound)
                        : value;
            }
            default -> UNKNOWN;
        };
    }

    DeclaredType argument(int index) {
        return variables.getOrDefault(raw.getTypeParameters()[index], UNKNOWN);
    }

    /** Returns the records and enums that a value of this type can be. */
    List<DeclaredType> cases() {
        if (raw.isRecord() || raw.isEnum()) {
            return List.of(this);
        }
        Stream<Class<?>> subtypes = raw.isSealed() ? Arrays.stream(raw.getPermittedSubclasses()) : Stream.empty();
        return subtypes.flatMap(subtype -> narrowTo(subtype).cases().stream())
                .distinct()
                .toList();
    }

    private DeclaredType narrowTo(Class<?> subtype) {
        var values = new HashMap<Type, DeclaredType>();
        for (Type parent : subtype.getGenericInterfaces()) {
            match(parent, values);
        }
        return new DeclaredType(subtype, values);
    }

    private void match(Type pattern, Map<Type, DeclaredType> values) {
        if (pattern instanceof TypeVariable<?>) {
            values.putIfAbsent(pattern, this);
        } else if (pattern instanceof ParameterizedType generic
                && generic.getRawType().equals(raw)) {
            Type[] patterns = generic.getActualTypeArguments();
            for (int i = 0; i < patterns.length; i++) {
                argument(i).match(patterns[i], values);
            }
        }
    }
}
