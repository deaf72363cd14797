package dev.troupe.inspector.action;

import dev.troupe.inspector.view.RequestRefusedException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a signal's value from parsed JSON. It makes only the classes that the signal's own type declares (C4). */
final class JsonBinder {
    private static final String SUBTYPE = "@type";
    private static final int MOST_DIGITS = 1000;
    private static final Map<List<Class<?>>, Function<BigDecimal, Object>> NUMBERS = Map.of(
            List.of(byte.class, Byte.class), BigDecimal::byteValueExact,
            List.of(short.class, Short.class), BigDecimal::shortValueExact,
            List.of(int.class, Integer.class), BigDecimal::intValueExact,
            List.of(long.class, Long.class), BigDecimal::longValueExact,
            List.of(float.class, Float.class), BigDecimal::floatValue,
            List.of(double.class, Double.class), BigDecimal::doubleValue,
            List.of(BigInteger.class), BigDecimal::toBigIntegerExact,
            List.of(BigDecimal.class), number -> number);

    private JsonBinder() {}

    /** Returns the value, or refuses the request and names the field that does not fit. */
    static Object bind(@Nullable Object json, Type type, String field) {
        Class<?> raw = rawClassOf(type, field);
        if (raw == Optional.class) {
            return Optional.ofNullable(json).map(present -> bind(present, argument(type, 0, field), field));
        }
        try {
            Object value = switch (json) {
                case null -> throw misfit(field, "is missing");
                case Boolean flag -> (raw == boolean.class || raw == Boolean.class) ? flag : null;
                case BigDecimal number -> Math.abs(number.scale()) > MOST_DIGITS ? null : number(number, raw);
                case String text -> text(text, raw);
                case List<?> items -> (raw == List.class || raw == Set.class) ? collection(items, type, field) : null;
                case Map<?, ?> map -> raw == Map.class ? map(map, type, field) : object(map, raw, field);
                default -> null;
            };
            if (value != null) {
                return value;
            }
        } catch (InvocationTargetException e) {
            throw misfit(field, "is refused by " + raw.getSimpleName() + ": " + e.getCause());
        } catch (ArithmeticException | DateTimeException | IllegalArgumentException | ReflectiveOperationException _) {
            // It is refused below, as one of another kind is.
        }
        throw misfit(
                field,
                "must be of type " + raw.getSimpleName()
                        + (raw.isEnum() ? ": one of " + Arrays.toString(raw.getEnumConstants()) : ""));
    }

    private static @Nullable Object number(BigDecimal number, Class<?> raw) {
        return NUMBERS.entrySet().stream()
                .filter(kind -> kind.getKey().contains(raw))
                .findFirst()
                .map(kind -> kind.getValue().apply(number))
                .orElse(null);
    }

    private static @Nullable Object text(String text, Class<?> raw) throws ReflectiveOperationException {
        if (raw == String.class) {
            return text;
        } else if (raw == UUID.class) {
            return UUID.fromString(text);
        } else if (raw == byte[].class) {
            return Base64.getDecoder().decode(text);
        } else if (raw == char.class || raw == Character.class) {
            return text.length() == 1 ? text.charAt(0) : null;
        } else if (raw.isEnum()) {
            return Arrays.stream(raw.getEnumConstants())
                    .filter(constant -> ((Enum<?>) constant).name().equals(text))
                    .findFirst()
                    .orElse(null);
        }
        return raw.getPackageName().equals("java.time")
                ? raw.getMethod("parse", CharSequence.class).invoke(null, text)
                : null;
    }

    private static Object collection(List<?> items, Type type, String field) {
        var values = new ArrayList<Object>();
        items.forEach(item -> values.add(bind(item, argument(type, 0, field), field + "[" + values.size() + "]")));
        return rawClassOf(type, field) == Set.class ? new LinkedHashSet<>(values) : values;
    }

    private static Object map(Map<?, ?> json, Type type, String field) {
        Type keys = argument(type, 0, field);
        boolean numeric = Number.class.isAssignableFrom(rawClassOf(keys, field));
        var values = new LinkedHashMap<Object, Object>();
        json.forEach((key, value) -> values.put(
                bind(numeric ? new BigDecimal(key.toString()) : key, keys, field + "." + key),
                bind(value, argument(type, 1, field), field + "." + key)));
        return values;
    }

    private static @Nullable Object object(Map<?, ?> json, Class<?> declared, String field)
            throws ReflectiveOperationException {
        List<Class<?>> records = recordsOf(declared);
        if (records.isEmpty()) {
            return null;
        }
        Class<?> raw = records.stream()
                .filter(record -> declared.isRecord() || record.getSimpleName().equals(json.get(SUBTYPE)))
                .findFirst()
                .orElseThrow(() -> misfit(
                        field + "." + SUBTYPE,
                        "must be one of "
                                + records.stream().map(Class::getSimpleName).toList()));
        RecordComponent[] components = raw.getRecordComponents();
        List<String> names =
                Arrays.stream(components).map(RecordComponent::getName).toList();
        for (Object name : json.keySet()) {
            if (!name.equals(SUBTYPE) && !names.contains(name.toString())) {
                throw misfit(field + "." + name, "is no field of " + raw.getSimpleName() + ", which has " + names);
            }
        }
        @Nullable Object[] values = new Object[components.length];
        for (int i = 0; i < values.length; i++) {
            Class<?> type = components[i].getType();
            Object value = json.get(names.get(i));
            boolean givenAsNull = value == null && json.containsKey(names.get(i));
            values[i] = givenAsNull && !type.isPrimitive() && type != Optional.class
                    ? null
                    : bind(value, components[i].getGenericType(), field + "." + names.get(i));
        }
        Constructor<?> constructor = raw.getDeclaredConstructor(
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        if (!constructor.trySetAccessible()) {
            throw misfit(field, "cannot be made, as " + raw.getPackageName() + " is not open to dev.troupe.inspector");
        }
        return constructor.newInstance(values);
    }

    private static List<Class<?>> recordsOf(Class<?> type) {
        if (type.isSealed()) {
            return Arrays.stream(type.getPermittedSubclasses())
                    .flatMap(subtype -> recordsOf(subtype).stream())
                    .toList();
        }
        return type.isRecord() ? List.of(type) : List.of();
    }

    private static Class<?> rawClassOf(Type type, String field) {
        if ((type instanceof ParameterizedType generic ? generic.getRawType() : type) instanceof Class<?> raw) {
            return raw;
        }
        throw misfit(field, "is of type " + type + ", which cannot be given as JSON");
    }

    private static Type argument(Type type, int index, String field) {
        if (type instanceof ParameterizedType generic) {
            return generic.getActualTypeArguments()[index];
        }
        throw misfit(field, "has no declared type of elements");
    }

    private static RequestRefusedException misfit(String field, String why) {
        return ActionRequest.bad("The field " + field + " " + why + ".");
    }
}
