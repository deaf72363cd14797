package dev.troupe.testkit.check;

import dev.troupe.ActorSystem;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.Topic;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of a message that could change held at one moment (G1). It follows fields, arrays, collections, maps and
 * optionals. It leaves alone what is made to be shared: Troupe's own objects, lambdas and {@code java.util.concurrent}.
 * A transient field counts as a cache.
 */
final class Snapshot {
    private static final int MAX_OBJECTS = 10_000;
    private static final List<String> SHARED_PACKAGES = List.of("java.util.concurrent.", "dev.troupe.core.");

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return Stream.<Class<?>>iterate(type, c -> c != null && !isJdk(c), Class::getSuperclass)
                    .flatMap(c -> Stream.of(c.getDeclaredFields()))
                    .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
                    .filter(field -> !field.isSynthetic() && field.trySetAccessible())
                    .toList();
        }
    };

    /** One object in the message, how it is reached, and what it held. */
    private record Part(Object owner, String name, @Nullable Part parent, List<?> contents) {
        String path() {
            return parent == null ? name : parent.path() + name;
        }
    }

    private final List<Part> parts = new ArrayList<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(4));
    private final Predicate<Object> exempt;

    Snapshot(Object message, Predicate<Object> exempt) {
        this.exempt = exempt;
        add(message, "message", null);
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            List<Field> fields = isContainer(part.owner())
                    ? List.of()
                    : FIELDS.get(part.owner().getClass());
            for (int n = 0; n < part.contents().size() && parts.size() < MAX_OBJECTS; n++) {
                add(
                        part.contents().get(n),
                        n < fields.size() ? "." + fields.get(n).getName() : "[]",
                        part);
            }
        }
        parts.removeIf(part -> part.owner() instanceof Record);
        seen.clear();
    }

    /** Returns whether nothing in the message can change. */
    boolean isEmpty() {
        return parts.isEmpty();
    }

    /** Returns the path to a part that has changed, if one has. */
    Optional<String> change() {
        return parts.stream()
                .filter(part -> !exempt.test(part.owner()) && !part.contents().equals(contents(part.owner())))
                .findFirst()
                .map(part -> part.path() + " (" + part.owner().getClass().getTypeName() + ")");
    }

    private void add(@Nullable Object value, String name, @Nullable Part parent) {
        if (value != null && !isLeaf(value) && !exempt.test(value) && seen.add(value)) {
            parts.add(new Part(value, name, parent, contents(value)));
        }
    }

    private static boolean isLeaf(Object value) {
        Class<?> type = value.getClass();
        return isValue(value)
                || value instanceof Enum<?>
                || value instanceof Pid<?>
                || value instanceof Reply<?>
                || value instanceof Entities<?>
                || value instanceof Topic<?>
                || value instanceof ActorSystem
                || type.isHidden()
                || SHARED_PACKAGES.stream().anyMatch(type.getName()::startsWith);
    }

    private static boolean isValue(Object value) {
        return value instanceof String
                || value instanceof Number
                || value instanceof Boolean
                || value instanceof Character;
    }

    private static boolean isContainer(Object value) {
        return value instanceof Collection<?> || value instanceof Map<?, ?>;
    }

    private static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader().equals(ClassLoader.getPlatformClassLoader());
    }

    private static List<?> contents(Object owner) {
        try {
            return switch (owner) {
                case Collection<?> collection -> Arrays.asList(collection.toArray());
                case Map<?, ?> map ->
                    map.entrySet().stream()
                            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                            .toList();
                case Optional<?> optional -> optional.stream().toList();
                case Object[] array -> Arrays.asList(array.clone());
                case StringBuilder _, StringBuffer _ -> List.of(owner.toString());
                case Object _ when owner.getClass().isArray() -> List.of(Arrays.deepHashCode(new Object[] {owner}));
                // The JDK's fields are out of reach. Its mutable values, such as dates and bit sets, hash their state.
                case Object _ when isJdk(owner.getClass()) -> List.of(owner.hashCode());
                default -> fieldsOf(owner);
            };
        } catch (ConcurrentModificationException changingRightNow) {
            return List.of(new Object());
        }
    }

    private static List<?> fieldsOf(Object owner) {
        var values = new ArrayList<@Nullable Object>();
        for (Field field : FIELDS.get(owner.getClass())) {
            try {
                values.add(field.get(owner));
            } catch (IllegalAccessException e) {
                throw new LinkageError(e.getMessage(), e);
            }
        }
        return values;
    }
}
