package dev.troupe.workflow.run;

import dev.troupe.durable.DurablePid;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stores the inputs, results or signals of one class. Each method throws {@link IllegalArgumentException} if it cannot. */
final class Values<T extends @Nullable Object> {
    private static final int MOST_BYTES = 4_000_000; // leaves room for the event around a value
    private static final ClassValue<Values<?>> BY_CLASS = new ClassValue<>() {
        @Override
        protected Values<?> computeValue(Class<?> type) {
            return new Values<>(type);
        }
    };

    private final Codec<Object> codec;

    @SuppressWarnings("unchecked") // the codec checks each value's class
    private Values(Class<?> type) {
        codec = Codec.forData((Class<Object>) type, DurablePid.class).maxBytes(MOST_BYTES);
    }

    @SuppressWarnings("unchecked") // it was made from this class
    static <T extends @Nullable Object> Values<T> of(Class<? extends T> type) {
        return (Values<T>) BY_CLASS.get(Objects.requireNonNull(type, "The class is null"));
    }

    byte[] encode(T value, References references) {
        return codec.encode(value, references);
    }

    /** Null takes no bytes. */
    byte @Nullable [] encodeResult(T value, References references) {
        return value == null ? null : encode(value, references);
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // it is null only if null was encoded
    T decode(byte @Nullable [] bytes, References references) {
        return bytes == null ? null : (T) codec.decode(bytes, references);
    }

    /** Returns why the bytes are not a value of this class, or null if they are. */
    @Nullable
    String misfit(byte @Nullable [] bytes, References references) {
        try {
            var _ = decode(bytes, references);
            return null;
        } catch (IllegalArgumentException e) {
            return String.valueOf(e.getMessage());
        }
    }

    /** Compares two values, of which each may come from another JVM or release. */
    boolean same(byte[] one, byte[] other, References references) {
        if (Arrays.equals(one, other)) {
            return true;
        }
        Object first = codec.decode(one, references);
        Object second = codec.decode(other, references);
        return first != null && second != null && Arrays.equals(codec.digest(first), codec.digest(second));
    }
}
