package dev.troupe.core.spi.mail;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how much memory a message or an exception keeps alive, in time that does not depend on its size. It follows
 * fields, arrays, collections and maps. Addresses, enums and classes are shared anyway, and count as nothing.
 */
final class Footprint {
    /** A thousand dead letters of this size take 8 MiB. */
    static final int SMALL_BYTES = 8192;

    /** As an estimate: the object is larger than {@link #SMALL_BYTES}. */
    static final int LARGE = Integer.MAX_VALUE;

    /** As an estimate: what could be seen of the object is small, but part of it is out of reach. */
    static final int UNKNOWN = LARGE - 1;

    private static final int OBJECT_BYTES = 24;
    private static final int STACK_TRACE_BYTES = 1024;
    private static final int DEEPEST = 32;

    /** How to measure the objects of a class. The JDK's fields are out of reach, so its common classes have their own. */
    private enum Shape {
        LEAF,
        TEXT,
        ASK,
        THROWABLE,
        ARRAY,
        COLLECTION,
        MAP,
        OTHER_JDK,
        FIELDS
    }

    /** A class's shape, its fields that refer to objects, and whether it has others that cannot be read. */
    private record Layout(Shape shape, List<Field> references, boolean partial) {}

    /** Each class is analysed once, since a crash must cost little more than a message. */
    private static final ClassValue<Layout> LAYOUTS = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            Shape shape = shapeOf(type);
            var references = new ArrayList<Field>();
            boolean partial = false;
            boolean readsFields = shape == Shape.FIELDS || shape == Shape.THROWABLE;
            for (Class<?> c = type; readsFields && c != null && c != Throwable.class; c = c.getSuperclass()) {
                for (Field field : c.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())
                            && !field.getType().isPrimitive()) {
                        partial |= !(field.trySetAccessible() && references.add(field));
                    }
                }
            }
            return new Layout(shape, List.copyOf(references), partial);
        }
    };

    private static Shape shapeOf(Class<?> type) {
        if (isAny(type, Enum.class, Class.class, Target.class)
                || (type.getPackageName().equals("java.time") && !type.isArray())) {
            return Shape.LEAF;
        } else if (isAny(type, Ask.class)) {
            return Shape.ASK;
        } else if (isAny(type, Throwable.class)) {
            return Shape.THROWABLE;
        } else if (type.isArray()) {
            return Shape.ARRAY;
        } else if (type.getClassLoader() != null) {
            return Shape.FIELDS;
        } else if (isAny(type, CharSequence.class)) {
            return Shape.TEXT;
        } else if (isAny(type, Collection.class)) {
            return Shape.COLLECTION;
        } else if (isAny(type, Map.class)) {
            return Shape.MAP;
        }
        return isAny(type, Optional.class, Buffer.class, BigInteger.class, BigDecimal.class)
                ? Shape.OTHER_JDK
                : Shape.FIELDS;
    }

    private static boolean isAny(Class<?> type, Class<?>... supertypes) {
        for (Class<?> supertype : supertypes) { // a stream's classes might have to be initialized in a full heap
            if (supertype.isAssignableFrom(type)) {
                return true;
            }
        }
        return false;
    }

    private long bytes;
    private boolean partial;
    private @Nullable Object request; // the message that is being measured, which the asks in it refer back to

    private Footprint() {}

    /** Returns the estimate in bytes if it is small, and otherwise {@link #LARGE} or {@link #UNKNOWN}. */
    static int of(Object value) {
        var footprint = new Footprint();
        footprint.request = value;
        try {
            footprint.add(value, 0);
        } catch (RuntimeException | IllegalAccessException | LinkageError | StackOverflowError _) {
            footprint.partial = true; // a collection changed meanwhile, or the object's own code failed
        }
        return footprint.bytes > SMALL_BYTES ? LARGE : footprint.partial ? UNKNOWN : (int) footprint.bytes;
    }

    private void add(@Nullable Object value, int depth) throws IllegalAccessException {
        if (value == null || bytes > SMALL_BYTES) {
            return;
        }
        bytes += depth > DEEPEST ? SMALL_BYTES : OBJECT_BYTES;
        Layout layout = LAYOUTS.get(value.getClass());
        switch (layout.shape()) {
            case LEAF, FIELDS -> {}
            case TEXT -> bytes += ((CharSequence) value).length();
            case ASK -> addRequest((Ask<?>) value, depth);
            case THROWABLE -> addThrowable((Throwable) value, depth);
            case ARRAY -> addArray(value, depth);
            case COLLECTION -> addAll((Collection<?>) value, depth);
            case MAP -> {
                addAll(((Map<?, ?>) value).keySet(), depth);
                addAll(((Map<?, ?>) value).values(), depth);
            }
            case OTHER_JDK -> addOther(value, depth);
        }
        partial |= layout.partial();
        for (int i = 0; i < layout.references().size(); i++) {
            add(layout.references().get(i).get(value), depth + 1);
        }
    }

    private void addThrowable(Throwable failure, int depth) throws IllegalAccessException {
        String message = failure.getMessage();
        bytes += STACK_TRACE_BYTES + (message == null ? 0 : message.length());
        add(failure.getCause(), depth + 1);
        for (Throwable suppressed : failure.getSuppressed()) {
            add(suppressed, depth + 1);
        }
    }

    private void addArray(Object array, int depth) throws IllegalAccessException {
        if (array instanceof Object[] elements) {
            addAll(Arrays.asList(elements), depth);
        } else {
            bytes += (array instanceof byte[] ? 1L : Long.BYTES) * Array.getLength(array);
        }
    }

    private void addOther(Object value, int depth) throws IllegalAccessException {
        switch (value) {
            case Optional<?> optional -> add(optional.orElse(null), depth + 1);
            case Buffer buffer -> bytes += buffer.capacity();
            case BigInteger number -> bytes += number.bitLength() / Byte.SIZE;
            case BigDecimal number -> add(number.unscaledValue(), depth + 1);
            default -> partial = true;
        }
    }

    /** A reply that was passed on keeps the request that it came with. */
    @SuppressWarnings("ReferenceEquality")
    private void addRequest(Ask<?> ask, int depth) throws IllegalAccessException {
        Object outer = request;
        if (ask.hasMessage() && ask.payload() != outer) {
            request = ask.payload();
            add(request, depth + 1);
            request = outer;
        }
    }

    private void addAll(Collection<?> elements, int depth) throws IllegalAccessException {
        bytes += (long) Integer.BYTES * elements.size();
        for (Iterator<?> all = elements.iterator(); bytes <= SMALL_BYTES && all.hasNext(); ) {
            add(all.next(), depth + 1);
        }
    }
}
