package dev.troupe.inspector.action;

import dev.troupe.durable.codec.Declared;
import dev.troupe.inspector.view.RequestRefusedException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a signal's value from parsed JSON. It makes only the classes that the signal's own type declares (C4). */
final class JsonBinder {
    private static final String SUBTYPE = "@type";
    private static final Map<Class<?>, Object> EMPTY = Map.of(
            Optional.class, Optional.empty(),
            OptionalInt.class, OptionalInt.empty(),
            OptionalLong.class, OptionalLong.empty(),
            OptionalDouble.class, OptionalDouble.empty());

    private JsonBinder() {}

    /** Returns the value, or refuses the request and names the field that does not fit. */
    static Object bind(@Nullable Object json, Declared type, String field) {
        Class<?> raw = type.raw();
        if (json == null) {
            return Optional.ofNullable(EMPTY.get(raw)).orElseThrow(() -> misfit(field, "is missing"));
        } else if (raw == Optional.class) {
            return Optional.of(bind(json, type.argument(0), field));
        }
        Object value = switch (json) {
            case Object _ when Map.class.isAssignableFrom(raw) && !raw.isRecord() -> map(json, type, field);
            case List<?> items -> collection(items, type, field);
            case Map<?, ?> map -> object(map, type, field);
            case String text when !constants(type).isEmpty() -> constant(text, type, field);
            default -> JsonScalars.read(json, raw);
        };
        if (value == null) {
            throw misfit(field, "must be of type " + raw.getSimpleName());
        }
        return value;
    }

    private static @Nullable Object bindOrNull(@Nullable Object json, Declared type, String field) {
        boolean isNull = json == null && !type.raw().isPrimitive() && !EMPTY.containsKey(type.raw());
        return isNull ? null : bind(json, type, field);
    }

    /** Returns the records and enums that a value of a type can be. */
    private static List<Declared> cases(Declared type) {
        Class<?> raw = type.raw();
        if (raw.isRecord() || raw.isEnum()) {
            return List.of(type);
        }
        Stream<Class<?>> subtypes = raw.isSealed() ? Stream.of(raw.getPermittedSubclasses()) : Stream.empty();
        return subtypes.flatMap(subtype -> cases(type.narrowTo(subtype)).stream())
                .distinct()
                .toList();
    }

    private static List<Enum<?>> constants(Declared type) {
        return cases(type).stream()
                .filter(each -> each.raw().isEnum())
                .flatMap(each -> Arrays.stream(each.raw().getEnumConstants()))
                .<Enum<?>>map(constant -> (Enum<?>) constant)
                .toList();
    }

    private static Object constant(String text, Declared type, String field) {
        List<Enum<?>> all = constants(type);
        List<Enum<?>> named = all.stream()
                .filter(each -> each.name().equals(text) || qualified(each).equals(text))
                .toList();
        if (named.size() != 1) {
            throw misfit(
                    field,
                    "must be one of "
                            + all.stream()
                                    .map(each -> type.raw().isEnum() ? each.name() : qualified(each))
                                    .toList());
        }
        return named.getFirst();
    }

    private static String qualified(Enum<?> constant) {
        return constant.getDeclaringClass().getSimpleName() + "." + constant.name();
    }

    private static @Nullable Object collection(List<?> items, Declared type, String field) {
        Collection<@Nullable Object> values = Collection.class.isAssignableFrom(type.raw()) ? empty(type) : null;
        for (int i = 0; values != null && i < items.size(); i++) {
            String at = field + "[" + i + "]";
            Object item = bindOrNull(items.get(i), type.argument(0), at);
            insert(at, () -> values.add(item));
        }
        return values;
    }

    private static @Nullable Object map(Object json, Declared type, String field) {
        Map<@Nullable Object, @Nullable Object> values = empty(type);
        if (values != null && json instanceof Map<?, ?> object) {
            object.forEach((key, value) -> put(
                    values, JsonScalars.key(key.toString(), type.argument(0).raw()), value, type, field + "." + key));
            return values;
        } else if (values != null && json instanceof List<?> pairs) {
            for (Object each : pairs) {
                String at = field + "[" + values.size() + "]";
                if (!(each instanceof List<?> pair) || pair.size() != 2) {
                    throw misfit(at, "must be an array of a key and a value");
                }
                put(values, pair.get(0), pair.get(1), type, at);
            }
            return values;
        }
        return null;
    }

    private static void put(
            Map<@Nullable Object, @Nullable Object> values,
            @Nullable Object jsonKey,
            @Nullable Object jsonValue,
            Declared type,
            String field) {
        Object key = bindOrNull(jsonKey, type.argument(0), field);
        Object value = bindOrNull(jsonValue, type.argument(1), field);
        int before = values.size();
        insert(field, () -> values.put(key, value));
        if (values.size() == before) {
            throw misfit(field, "repeats a key");
        }
    }

    private static void insert(String field, Runnable insertion) {
        try {
            insertion.run();
        } catch (ClassCastException | NullPointerException _) {
            throw misfit(field, "has no place in a sorted set or map");
        }
    }

    /** Returns an empty collection or map of a type, or null if a stored record cannot hold that type. */
    @SuppressWarnings({"unchecked", "rawtypes", "JdkObsolete", "TypeParameterUnusedInFormals"}) // known by reflection
    private static <C> @Nullable C empty(Declared type) {
        Class<?> raw = type.raw();
        if (raw == EnumSet.class || raw == EnumMap.class) {
            Class keys = type.argument(0).raw();
            return !keys.isEnum() ? null : (C) (raw == EnumSet.class ? EnumSet.noneOf(keys) : new EnumMap(keys));
        }
        return (C) Stream.<Object>of(
                        new ArrayList<>(),
                        new LinkedList<>(),
                        new LinkedHashSet<>(),
                        new TreeSet<>(),
                        new LinkedHashMap<>(),
                        new TreeMap<>())
                .filter(raw::isInstance)
                .findFirst()
                .orElse(null);
    }

    private static @Nullable Object object(Map<?, ?> json, Declared declared, String field) {
        List<Declared> records =
                cases(declared).stream().filter(each -> each.raw().isRecord()).toList();
        if (records.isEmpty()) {
            return null;
        }
        List<String> subtypes =
                records.stream().map(each -> each.raw().getSimpleName()).toList();
        int chosen = declared.raw().isRecord() && !json.containsKey(SUBTYPE)
                ? 0
                : json.get(SUBTYPE) instanceof String name ? subtypes.indexOf(name) : -1;
        if (chosen < 0) {
            throw misfit(field + "." + SUBTYPE, "must be one of " + subtypes);
        }
        Declared type = records.get(chosen);
        RecordComponent[] components = type.raw().getRecordComponents();
        List<String> names =
                Arrays.stream(components).map(RecordComponent::getName).toList();
        for (Object name : json.keySet()) {
            if (!name.equals(SUBTYPE) && !names.contains(name.toString())) {
                throw misfit(field + "." + name, "is no field of " + subtypes.get(chosen) + ", which has " + names);
            }
        }
        @Nullable Object[] values = new Object[components.length];
        for (int i = 0; i < values.length; i++) {
            String name = names.get(i);
            Declared ofField = Declared.of(components[i].getGenericType(), type.variables());
            values[i] = json.containsKey(name)
                    ? bindOrNull(json.get(name), ofField, field + "." + name)
                    : bind(null, ofField, field + "." + name);
        }
        return construct(type.raw(), values, field);
    }

    private static Object construct(Class<?> raw, @Nullable Object[] values, String field) {
        try {
            Constructor<?> constructor = raw.getDeclaredConstructor(Arrays.stream(raw.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
            constructor.trySetAccessible();
            return constructor.newInstance(values);
        } catch (InvocationTargetException e) {
            throw misfit(field, "is refused by " + raw.getSimpleName() + ": " + e.getCause());
        } catch (ReflectiveOperationException _) {
            throw misfit(field, "cannot be made, as " + raw.getPackageName() + " is not open to dev.troupe.inspector");
        }
    }

    private static RequestRefusedException misfit(String field, String why) {
        return ActionRequest.bad("The field " + field + " " + why + ".");
    }
}
