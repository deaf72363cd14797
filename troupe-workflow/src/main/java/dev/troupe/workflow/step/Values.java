package dev.troupe.workflow.step;

import dev.troupe.durable.DurablePid;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.NewerReleaseException;
import dev.troupe.durable.codec.References;
import dev.troupe.workflow.history.Publication;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes the inputs, results or signals of one class. A method that cannot do so throws
 * {@link IllegalArgumentException}.
 *
 * @param <T> the class
 */
public final class Values<T extends @Nullable Object> {
    private static final int MAX_BYTES = 4_000_000; // leaves room for the event around a value
    private static final ClassValue<Values<?>> BY_CLASS = new ClassValue<>() {
        @Override
        protected Values<?> computeValue(Class<?> type) {
            return new Values<>(type);
        }
    };

    private static final String MARK = "\n";

    private final Class<?> type;
    private final String marks;
    private final Codec<Object> codec;

    @SuppressWarnings("unchecked") // the codec checks each value's class
    private Values(Class<?> type) {
        this.type = type;
        marks = marksOf(type);
        codec = Codec.forData((Class<Object>) type, DurablePid.class).maxBytes(MAX_BYTES);
    }

    /** Returns the class of the values. */
    public Class<?> type() {
        return type;
    }

    /** Returns the codec. */
    public Codec<Object> codec() {
        return codec;
    }

    /** Returns the one for a class. */
    @SuppressWarnings("unchecked") // it was made from this class
    public static <T extends @Nullable Object> Values<T> of(Class<? extends T> type) {
        try {
            return (Values<T>) BY_CLASS.get(Objects.requireNonNull(type, "The class is null"));
        } catch (IllegalArgumentException e) {
            throw Misuse.argument(e);
        }
    }

    /** Returns the one for a value's own class. */
    public static Values<Object> ofValue(Object value) {
        return Values.<Object>of(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
    }

    /** Returns the kind under which a value of this very class is published. */
    public String kindOf(T value) {
        return codec.nameOf(value) + marks;
    }

    /** Returns whether a published value is of this class, perhaps of a subtype that only a newer release has (C5). */
    public boolean includes(Publication value) {
        String kind = value.kind();
        return codec.knows(kind.split(MARK, 2)[0])
                || (type.isInterface() && (kind + MARK).contains(markOf(type) + MARK));
    }

    private static String marksOf(Class<?> type) {
        return Arrays.stream(type.getInterfaces())
                .filter(Class::isSealed)
                .map(parent -> markOf(parent) + marksOf(parent))
                .collect(Collectors.joining());
    }

    private static String markOf(Class<?> parent) {
        return MARK + Integer.toHexString(parent.getName().hashCode());
    }

    /** Encodes a value. */
    public byte[] encode(T value, References references) {
        try {
            return codec.encode(value, references);
        } catch (IllegalArgumentException e) {
            throw Misuse.argument(e);
        }
    }

    /** Encodes a result. Null takes no bytes. */
    public byte @Nullable [] encodeResult(T value, References references) {
        return value == null ? null : encode(value, references);
    }

    /** Decodes a value or a result. */
    @SuppressWarnings({"unchecked", "NullAway"}) // it is null only if null was encoded
    public T decode(byte @Nullable [] bytes, References references) {
        return bytes == null ? null : (T) codec.decode(bytes, references);
    }

    /** Like {@link #decode}, for a caller outside the run, who can do without the fields of a newer release (C5). */
    @SuppressWarnings({"unchecked", "NullAway"}) // as above
    public T decodeAnswer(byte @Nullable [] bytes, References references) {
        return bytes == null ? null : (T) codec.skippingNewFields().decode(bytes, references);
    }

    /** Returns why the bytes are not a value of this class, or null if they are. */
    public @Nullable String misfit(byte @Nullable [] bytes, References references) {
        try {
            var _ = decode(bytes, references);
            return null;
        } catch (IllegalArgumentException e) {
            return String.valueOf(e.getMessage());
        }
    }

    /** Returns why only a newer release can read the bytes, or null if they are readable or are simply no such value. */
    public @Nullable NewerReleaseException newerThanKnown(byte[] bytes, References references) {
        try {
            var _ = decode(bytes, references);
            return null;
        } catch (IllegalArgumentException e) {
            return e instanceof NewerReleaseException newer ? newer : null;
        }
    }

    /** Returns whether the bytes are a value of this class, perhaps with fields that a newer release has added. */
    public boolean fitsButForNewFields(byte[] bytes, References references) {
        try {
            var _ = decodeAnswer(bytes, references);
            return true;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    /** Returns whether a value repeats a stored one, which may come from another JVM or release. */
    public boolean same(byte[] stored, byte[] repeated, References references) {
        try {
            return codec.same(stored, repeated, references);
        } catch (IllegalArgumentException _) {
            return false;
        }
    }
}
