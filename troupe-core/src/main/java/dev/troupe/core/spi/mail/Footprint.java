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
import java.util.UUID;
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

    /** A class's own fields that refer to objects, and whether it inherits or hides others. */
    private record Layout(List<Field> references, boolean partial) {}

    private static final ClassValue<Layout> LAYOUTS = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            var references = new ArrayList<Field>();
            boolean partial = false;
            for (Class<?> c = type; c != null && c != Throwable.class; c = c.getSuperclass()) {
                for (Field field : c.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())
                            && !field.getType().isPrimitive()) {
                        partial |= !(field.trySetAccessible() && references.add(field));
                    }
                }
            }
            return new Layout(List.copyOf(references), partial);
        }
    };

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
        switch (value) {
            case String text -> bytes += text.length();
            case Integer _, Long _, Double _, Boolean _, UUID _, Enum<?> _, Class<?> _, Target<?> _ -> {}
            case Ask<?> ask -> addRequest(ask, depth);
            case Throwable failure -> {
                bytes += STACK_TRACE_BYTES;
                add(failure.getMessage(), depth + 1);
                add(failure.getCause(), depth + 1);
                addAll(Arrays.asList(failure.getSuppressed()), depth);
                addFields(failure, depth);
            }
            case Object[] array -> addAll(Arrays.asList(array), depth);
            case byte[] array -> bytes += array.length;
            case Object array when array.getClass().isArray() -> bytes += (long) Long.BYTES * Array.getLength(array);
            case Object own when own.getClass().getClassLoader() != null -> addFields(own, depth);
            // The JDK's fields are out of reach, so its common classes are read through their methods.
            case Collection<?> collection -> addAll(collection, depth);
            case Map<?, ?> map -> {
                addAll(map.keySet(), depth);
                addAll(map.values(), depth);
            }
            case Optional<?> optional -> add(optional.orElse(null), depth + 1);
            case CharSequence text -> bytes += text.length();
            case Buffer buffer -> bytes += buffer.capacity();
            case BigInteger number -> bytes += number.bitLength() / Byte.SIZE;
            case BigDecimal number -> add(number.unscaledValue(), depth + 1);
            case Object time when time.getClass().getPackageName().equals("java.time") -> {}
            default -> addFields(value, depth);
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

    private void addFields(Object value, int depth) throws IllegalAccessException {
        Layout layout = LAYOUTS.get(value.getClass());
        partial |= layout.partial();
        for (Field field : layout.references()) {
            add(field.get(value), depth + 1);
        }
    }
}
