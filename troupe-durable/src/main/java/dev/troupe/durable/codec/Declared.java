package dev.troupe.durable.codec;

import dev.troupe.Pid;
import dev.troupe.Reply;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A type as a field declares it, with every variable and wildcard resolved. What is not known is {@code Object}. */
public record Declared(Class<?> raw, List<Declared> arguments) {
    private static final Declared UNKNOWN = of(Object.class);

    /** Returns a class with no type arguments. */
    public static Declared of(Class<?> raw) {
        return new Declared(raw, List.of());
    }

    /** Resolves a type that is written where these variables are in scope. */
    public static Declared of(Type type, Map<Type, Declared> variables) {
        return switch (type) {
            case Class<?> plain -> of(plain);
            case ParameterizedType generic -> {
                Class<?> raw = (Class<?>) generic.getRawType();
                yield new Declared(
                        raw,
                        Arrays.stream(generic.getActualTypeArguments())
                                .map(argument -> of(takenBy(raw, argument), variables))
                                .toList());
            }
            case WildcardType wildcard -> of(wildcard.getUpperBounds()[0], variables);
            case GenericArrayType array ->
                of(of(array.getGenericComponentType(), variables).raw.arrayType());
            case TypeVariable<?> variable -> {
                Declared bound = variables.getOrDefault(variable, UNKNOWN);
                if (!bound.equals(UNKNOWN)) {
                    yield bound;
                }
                // A bound may mention its own variable, as in T extends Comparable<T>.
                Type limit = variable.getBounds()[0];
                yield of(limit instanceof ParameterizedType generic ? generic.getRawType() : limit, variables);
            }
            default -> UNKNOWN;
        };
    }

    /** All that can be sent to a {@code Pid<? super X>} or a {@code Reply<? super X>} is an X. */
    private static Type takenBy(Class<?> raw, Type argument) {
        boolean consumer = Pid.class.isAssignableFrom(raw) || raw == Reply.class;
        return consumer && argument instanceof WildcardType wildcard && wildcard.getLowerBounds().length > 0
                ? wildcard.getLowerBounds()[0]
                : argument;
    }

    /** Returns a type argument. */
    public Declared argument(int index) {
        return index < arguments.size() ? arguments.get(index) : UNKNOWN;
    }

    /** Returns the values of the class's own type variables. */
    public Map<Type, Declared> variables() {
        Map<Type, Declared> variables = new HashMap<>();
        Type[] parameters = raw.getTypeParameters();
        for (int i = 0; i < parameters.length; i++) {
            variables.put(parameters[i], argument(i));
        }
        return variables;
    }

    /** Returns a direct subtype with this type's arguments carried down: {@code Ok<String>} for a {@code Result<String>}. */
    public Declared narrowTo(Class<?> subtype) {
        Map<Type, Declared> variables = new HashMap<>();
        for (Type parent : subtype.getGenericInterfaces()) {
            match(parent, variables);
        }
        return new Declared(
                subtype,
                Arrays.stream(subtype.getTypeParameters())
                        .map(parameter -> variables.getOrDefault(parameter, UNKNOWN))
                        .toList());
    }

    /** Adds the values that the pattern's variables must have for the pattern to be this type. */
    void match(Type pattern, Map<Type, Declared> variables) {
        if (pattern instanceof TypeVariable<?>) {
            variables.putIfAbsent(pattern, this);
        } else if (pattern instanceof ParameterizedType generic
                && generic.getRawType().equals(raw)) {
            Type[] patterns = generic.getActualTypeArguments();
            for (int i = 0; i < patterns.length; i++) {
                argument(i).match(patterns[i], variables);
            }
        }
    }

    /** Returns how many classes the type mentions. */
    int size() {
        return 1 + arguments.stream().mapToInt(Declared::size).sum();
    }

    String storedName() {
        return print(StoredNames::of);
    }

    @Override
    public String toString() {
        return print(Class::getSimpleName);
    }

    private String print(Function<Class<?>, String> names) {
        return arguments.isEmpty()
                ? names.apply(raw)
                : arguments.stream()
                        .map(argument -> argument.print(names))
                        .collect(Collectors.joining(", ", names.apply(raw) + "<", ">"));
    }
}
