package dev.troupe.durable.codec;

import dev.troupe.Pid;
import dev.troupe.Reply;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes the values of one declared type. It is immutable, safe to share between threads, and never blocks.
 * Making one inspects the type, so do that once, at registration. Every failure is a {@link CodecException}.
 *
 * <p>The bytes carry no checksum: a flipped bit inside a number is still a number.
 *
 * @param <T> the declared type
 */
public final class Codec<T> {
    /** The default limit on one encoded value. */
    public static final int MAX_BYTES = 4 << 20;

    /** How deep records, enums, collections and optionals may lie inside one another. */
    public static final int MAX_DEPTH = 256;

    private static final int DIGEST_BYTES = 16;

    private final Schema schema;
    private final Shape shape;
    private final String name;
    private final int maxBytes;

    Codec(Schema schema, Shape shape, String name, int maxBytes) {
        this.schema = schema;
        this.shape = shape;
        this.name = name;
        this.maxBytes = maxBytes;
    }

    /**
     * Returns the codec of messages, which may hold any {@link Pid} and {@link Reply}.
     *
     * @throws CodecException naming the field, if a message or an answer would not come back equal (D8)
     */
    public static <T> Codec<T> forMessages(Class<T> type) {
        return new Schema(null).register(Declared.of(type));
    }

    /**
     * Returns the codec of events or state, whose only references are fields declared as {@code pidType}.
     *
     * @throws CodecException naming the field, if it holds another reference or would not come back equal (D8)
     */
    public static <T> Codec<T> forData(Class<T> type, Class<?> pidType) {
        return new Schema(pidType).register(Declared.of(type));
    }

    /** Returns this codec with another limit on the size of one value, for both encoding and decoding. */
    public Codec<T> maxBytes(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("The size limit must be positive, but is " + limit);
        }
        return new Codec<>(schema, shape, name, limit);
    }

    /** Returns the value as one CBOR item. */
    public byte[] encode(@Nullable T value, References references) {
        return write(value, references, false);
    }

    /** Reads one value, which must fill the array. */
    public @Nullable T decode(byte[] bytes, References references) {
        return decode(bytes, 0, bytes.length, references);
    }

    /** Reads one value, which must fill the range. The value shares no memory with the array. */
    public @Nullable T decode(byte[] bytes, int offset, int length, References references) {
        try {
            CodecLimits.checkSize(length, maxBytes);
            try (Input in = new Input(bytes, offset, length, references, maxBytes)) {
                T value = read(in);
                if (in.remaining() > 0) {
                    throw new CodecException(in.remaining() + " bytes follow the value");
                }
                return value;
            }
        } catch (RuntimeException e) {
            throw CodecException.during("Cannot decode " + name, e);
        }
    }

    /** Reads values that were encoded one by one and joined, none of them null. The size limit holds for each. */
    public List<T> decodeAll(byte[] bytes, References references) {
        List<T> values = new ArrayList<>();
        try (Input in = new Input(bytes, 0, bytes.length, references, maxBytes)) {
            for (int before = in.remaining(); before > 0; before = in.remaining()) {
                T value = read(in);
                CodecLimits.checkSize(before - in.remaining(), maxBytes);
                if (value == null) {
                    throw new CodecException("it is null");
                }
                values.add(value);
            }
            return values;
        } catch (RuntimeException e) {
            throw CodecException.during("Cannot decode " + name + " number " + (values.size() + 1), e);
        }
    }

    /**
     * Returns 16 bytes that are the same for equal values in every JVM (D4). Replies are left out, and an address counts
     * by its path. Adding a field or reordering the fields changes nothing, while the new field is zero, null or empty.
     */
    public byte[] digest(T value) {
        return Arrays.copyOf(sha256(write(value, References.NONE, true)), DIGEST_BYTES);
    }

    /** Returns the stored name of the declared type, such as {@code AccountMsg} or {@code List<String>}. */
    public String name() {
        return name;
    }

    /** Returns the stored name of a record's or an enum's own type, without its version; otherwise {@link #name()}. */
    public String nameOf(T value) {
        try {
            return shape instanceof NamedShape named ? named.nameOf(value) : name;
        } catch (CodecException e) {
            throw CodecException.during("Cannot encode " + name, e);
        }
    }

    /** Returns a hash of all the stored names, versions and field types that the registered type reaches. */
    public long fingerprint() {
        return schema.fingerprint();
    }

    /** Returns the codec of the answers to a reply, or null if the message does not hold that very object. */
    public @Nullable Codec<Object> answers(T message, Reply<?> reply) {
        Codec<Object> direct = shape instanceof NamedShape named && named.bodyOf(message) instanceof RecordShape record
                ? record.answers(message, reply)
                : null;
        if (direct != null) {
            return direct;
        }
        var finder = new ReplyFinder(reply);
        encode(message, finder);
        return finder.answers();
    }

    /** Returns whether {@link #nameOf} gives this name, or did so for a form that an upcaster now reads. */
    public boolean knows(String storedName) {
        return !bodiesOf(storedName).isEmpty();
    }

    /** Returns the codecs of the answers to all replies that a message with this {@link #nameOf} may hold. */
    public List<Codec<Object>> answers(String storedName) {
        Set<Shape> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Codec<Object>> found = new ArrayList<>();
        for (var open = new ArrayDeque<>(bodiesOf(storedName)); !open.isEmpty(); ) {
            Shape next = open.remove();
            if (next instanceof ReferenceShapes.OfReply(var answers)) {
                found.add(answers);
            } else if (seen.add(next)) {
                open.addAll(next.parts());
            }
        }
        return found;
    }

    private List<Shape> bodiesOf(String storedName) {
        if (shape instanceof NamedShape named) {
            return named.bodiesOf(storedName);
        }
        return name.equals(storedName) ? List.of(shape) : List.of();
    }

    @Override
    public String toString() {
        return "Codec<" + name + ">";
    }

    private byte[] write(@Nullable T value, References references, boolean canonical) {
        try {
            Output out = Output.open(references, maxBytes, canonical);
            out.write(shape, value);
            return out.finish();
        } catch (RuntimeException e) {
            throw CodecException.during("Cannot encode " + name, e);
        }
    }

    @SuppressWarnings("unchecked") // the shape was made from T
    private @Nullable T read(Input in) {
        return (T) in.readRoot(shape);
    }

    /** Returns the SHA-256 of some bytes. */
    public static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
