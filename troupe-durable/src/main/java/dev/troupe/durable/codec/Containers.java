package dev.troupe.durable.codec;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/**
 * Collections, maps and optionals. They come back mutable and in the order written, because {@code apply} may change a
 * state that was read from a snapshot just as it changes one that {@code initial} made.
 *
 * <p>An upcaster or a constructor may turn two elements or keys into one. A set then holds it once, and a map keeps the
 * later value. Any other duplicate is damage.
 */
final class Containers {
    private static final Set<Class<?>> LISTS = Set.of(List.class, ArrayList.class);
    private static final Set<Class<?>> SETS = Set.of(Set.class, SequencedSet.class, HashSet.class, LinkedHashSet.class);
    private static final Set<Class<?>> SORTED_SETS = Set.of(SortedSet.class, NavigableSet.class, TreeSet.class);
    private static final Set<Class<?>> MAPS = Set.of(Map.class, SequencedMap.class, HashMap.class, LinkedHashMap.class);
    private static final Set<Class<?>> SORTED_MAPS = Set.of(SortedMap.class, NavigableMap.class, TreeMap.class);

    // About the heap of a collection, and of each entry with a boxed number in it.
    private static final int LIST_BYTES = 64;
    private static final int ITEM_BYTES = 20;
    private static final int HASH_TABLE_BYTES = 144;
    private static final int ENTRY_BYTES = 64;

    private Containers() {}

    /** Returns null for a type that is no container. */
    @SuppressWarnings("JdkObsolete") // a field may be declared as a LinkedList
    static @Nullable Shape of(Declared type, Function<Declared, Shape> shapes) {
        Class<?> raw = type.raw();
        if (LISTS.contains(raw) || raw == LinkedList.class) {
            return new Items(
                    shapes.apply(type.argument(0)), raw == LinkedList.class ? LinkedList::new : ArrayList::new);
        }
        if (SETS.contains(raw) || SORTED_SETS.contains(raw) || raw == EnumSet.class) {
            boolean sorted = SORTED_SETS.contains(raw);
            Shape element = key(type, sorted, shapes);
            return new Members(element, order -> {
                if (isOfConstants(type, order, EnumSet.class)) {
                    return enumSet(type.argument(0).raw());
                }
                return sorted || order.fits(raw, TreeSet.class)
                        ? new TreeSet<>(order.comparator())
                        : new LinkedHashSet<>();
            });
        }
        if (MAPS.contains(raw) || SORTED_MAPS.contains(raw) || raw == EnumMap.class) {
            boolean sorted = SORTED_MAPS.contains(raw);
            Shape key = key(type, sorted, shapes);
            return new Entries(key, shapes.apply(type.argument(1)), order -> {
                if (isOfConstants(type, order, EnumMap.class)) {
                    return enumMap(type.argument(0).raw());
                }
                return sorted || order.fits(raw, TreeMap.class)
                        ? new TreeMap<>(order.comparator())
                        : new LinkedHashMap<>();
            });
        }
        return optional(type, shapes);
    }

    /** Returns whether it comes back as the class for enums, since no other can be copied into one while it is empty. */
    private static boolean isOfConstants(Declared type, CanonicalOrder order, Class<?> forEnums) {
        return type.raw() == forEnums
                || (order == CanonicalOrder.ASCENDING
                        && type.argument(0).raw().isEnum()
                        && order.fits(type.raw(), forEnums));
    }

    private static @Nullable Shape optional(Declared type, Function<Declared, Shape> shapes) {
        Class<?> raw = type.raw();
        if (raw == Optional.class) {
            return new Maybe(
                    shapes.apply(type.argument(0)),
                    Optional.empty(),
                    Optional::of,
                    v -> ((Optional<?>) v).orElseThrow());
        }
        if (raw == OptionalInt.class) {
            return primitive(int.class, OptionalInt.empty(), OptionalInt::of, OptionalInt::getAsInt);
        }
        if (raw == OptionalLong.class) {
            return primitive(long.class, OptionalLong.empty(), OptionalLong::of, OptionalLong::getAsLong);
        }
        return raw == OptionalDouble.class
                ? primitive(double.class, OptionalDouble.empty(), OptionalDouble::of, OptionalDouble::getAsDouble)
                : null;
    }

    @SuppressWarnings("unchecked") // a Maybe gives wrap only its content, and unwrap only its own type
    private static <P, O> Shape primitive(Class<P> content, O empty, Function<P, O> wrap, Function<O, P> unwrap) {
        return new Maybe(
                Objects.requireNonNull(Scalars.of(content)), empty, v -> wrap.apply((P) v), v -> unwrap.apply((O) v));
    }

    private static Shape key(Declared container, boolean sorted, Function<Declared, Shape> shapes) {
        Declared key = container.argument(0);
        Shape shape = shapes.apply(key);
        if (key.raw() == byte[].class) {
            throw new CodecException(
                    container + " could not find its keys again, since arrays are compared by identity");
        }
        if (sorted && !Comparable.class.isAssignableFrom(key.raw())) {
            throw new CodecException(
                    container + " needs a comparator, which cannot be stored; make " + key + " Comparable");
        }
        return shape;
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // the enum is known only at run time
    private static Collection<@Nullable Object> enumSet(Class<?> type) {
        return EnumSet.noneOf((Class) type);
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // the enum is known only at run time
    private static Map<@Nullable Object, @Nullable Object> enumMap(Class<?> type) {
        return new EnumMap(type);
    }

    /** {@code [a, b, c]} */
    private record Items(Shape element, Supplier<List<@Nullable Object>> empty) implements Shape {
        @Override
        public void write(Output out, Object value) {
            out.limits().enter();
            out.startArray();
            out.countCollection(LIST_BYTES + (long) ITEM_BYTES * ((List<?>) value).size());
            for (Object item : (List<?>) value) {
                out.write(element, item);
            }
            out.end();
            out.limits().leave();
        }

        @Override
        public Object read(Input in) {
            in.expect(JsonToken.START_ARRAY);
            return readInto(empty.get(), element, in);
        }

        @Override
        public Object absent() {
            return empty.get();
        }

        @Override
        public List<Shape> parts() {
            return List.of(element);
        }
    }

    /** {@code [a, b, c]}, with its {@link CanonicalOrder}. */
    private record Members(Shape element, Function<CanonicalOrder, Collection<@Nullable Object>> empty)
            implements Shape {
        @Override
        public void write(Output out, Object value) {
            CanonicalOrder.of(value).write(out);
            out.limits().enter();
            out.startArray();
            out.countCollection(HASH_TABLE_BYTES + (long) ENTRY_BYTES * ((Set<?>) value).size());
            out.writeUnordered((Set<?>) value, item -> out.write(element, item));
            out.end();
            out.limits().leave();
        }

        @Override
        public Object read(Input in) {
            in.expect(JsonToken.START_ARRAY);
            return readInto(empty.apply(CanonicalOrder.read(in)), element, in);
        }

        @Override
        public Object absent() {
            return empty.apply(CanonicalOrder.AS_WRITTEN);
        }

        @Override
        public List<Shape> parts() {
            return List.of(element);
        }
    }

    private static Object readInto(Collection<@Nullable Object> items, Shape element, Input in) {
        in.limits().enter();
        int userCalls = in.userCalls();
        while (in.nextElement()) {
            if (!items.add(in.readCurrent(element)) && in.userCalls() == userCalls) {
                throw new CodecException("a set holds an element twice");
            }
        }
        in.limits().leave();
        return items;
    }

    /** {@code [[key, value], [key, value]]}, since Jackson takes only text and integers as the keys of a CBOR map. */
    private record Entries(
            Shape key, Shape value, Function<CanonicalOrder, Map<@Nullable Object, @Nullable Object>> empty)
            implements Shape {
        @Override
        public void write(Output out, Object whole) {
            Map<?, ?> map = (Map<?, ?>) whole;
            if (map instanceof IdentityHashMap) {
                throw new CodecException("an IdentityHashMap would not come back equal");
            }
            CanonicalOrder.of(map).write(out);
            out.limits().enter();
            out.startArray();
            out.countCollection(HASH_TABLE_BYTES + (long) ENTRY_BYTES * map.size());
            out.writeUnordered(map.entrySet(), entry -> {
                out.startArray();
                out.write(key, entry.getKey());
                out.write(value, entry.getValue());
                out.end();
            });
            out.end();
            out.limits().leave();
        }

        @Override
        public Object read(Input in) {
            in.expect(JsonToken.START_ARRAY);
            in.limits().enter();
            Map<@Nullable Object, @Nullable Object> map = empty.apply(CanonicalOrder.read(in));
            boolean keysMayMerge = false;
            for (int count = 1; in.nextElement(); count++) {
                in.expect(JsonToken.START_ARRAY);
                int userCalls = in.userCalls();
                Object read = in.readNext(key);
                keysMayMerge |= in.userCalls() != userCalls;
                map.put(read, in.readNext(value));
                in.expectNext(JsonToken.END_ARRAY);
                if (map.size() != count && !keysMayMerge) {
                    throw new CodecException("a map holds a key twice");
                }
            }
            in.limits().leave();
            return map;
        }

        @Override
        public Object absent() {
            return empty.apply(CanonicalOrder.AS_WRITTEN);
        }

        @Override
        public List<Shape> parts() {
            return List.of(key, value);
        }
    }

    /** {@code []} or {@code [a]}, so that an empty optional differs from null, and from one that holds an empty one. */
    private record Maybe(Shape content, Object absent, Function<Object, Object> wrap, Function<Object, Object> unwrap)
            implements Shape {
        @Override
        public void write(Output out, Object value) {
            boolean present = !absent.equals(value);
            out.limits().enter();
            out.startArray();
            if (present) {
                content.write(out, unwrap.apply(value));
            }
            out.end();
            out.limits().leave();
        }

        @Override
        public Object read(Input in) {
            in.expect(JsonToken.START_ARRAY);
            in.limits().enter();
            Object value = absent;
            if (in.nextElement()) {
                value = wrap.apply(content.read(in));
                in.expectNext(JsonToken.END_ARRAY);
            }
            in.limits().leave();
            return value;
        }

        @Override
        public List<Shape> parts() {
            return List.of(content);
        }
    }
}
