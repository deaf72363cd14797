package dev.troupe.durable.codec;

import dev.troupe.Pid;
import dev.troupe.Reply;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes the values of one declared type. It is immutable, safe to share between threads, and never blocks.
 * Making one inspects the type, so do that once, at registration. Every failure is a {@link CodecException}, and a value that only a newer release can read gives a {@link NewerReleaseException}.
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

    // By the one class of address that the values may hold, if that is limited.
    private static final ClassValue<Map<Optional<Class<?>>, Codec<?>>> REGISTERED = new ClassValue<>() {
        @Override
        protected Map<Optional<Class<?>>, Codec<?>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private final Schema schema;
    private final Shape shape;
    private final String name;
    private final int maxBytes;
    private final boolean skipsNewFields; // true for answers, so that an older asker can read a newer reply (C5)

    Codec(Schema schema, Shape shape, String name, int maxBytes, boolean skipsNewFields) {
        this.schema = schema;
        this.shape = shape;
        this.name = name;
        this.maxBytes = maxBytes;
        this.skipsNewFields = skipsNewFields;
    }

    /**
     * Returns the codec of messages, which may hold any {@link Pid} and {@link Reply}.
     *
     * @throws CodecException naming the field, if a message or an answer would not come back equal (D8)
     */
    public static <T> Codec<T> forMessages(Class<T> type) {
        return registered(type, null);
    }

    /**
     * Returns the codec of events or state, whose only references are fields declared as {@code pidType}.
     *
     * @throws CodecException naming the field, if it holds another reference or would not come back equal (D8)
     */
    public static <T> Codec<T> forData(Class<T> type, Class<?> pidType) {
        return registered(type, pidType);
    }

    /** Inspecting a large family takes milliseconds, and every workflow and simulated node registers the same ones. */
    @SuppressWarnings("unchecked") // it was made from this class
    private static <T> Codec<T> registered(Class<T> type, @Nullable Class<?> pidType) {
        return (Codec<T>) REGISTERED
                .get(type)
                .computeIfAbsent(Optional.ofNullable(pidType), _ -> new Schema(pidType).register(Declared.of(type)));
    }

    /** Returns this codec with another limit on the size of one value, for both encoding and decoding. */
    public Codec<T> maxBytes(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("The size limit must be positive, but is " + limit);
        }
        return new Codec<>(schema, shape, name, limit, skipsNewFields);
    }

    /** Returns this codec for a reader that does not store what it decodes, and so may skip a newer release's fields (C5). */
    public Codec<T> skippingNewFields() {
        return new Codec<>(schema, shape, name, maxBytes, true);
    }

    /** Returns the value as one CBOR item. */
    public byte[] encode(@Nullable T value, References references) {
        return write(value, references, null);
    }

    /** A value's encoded size, and about the heap that its collections take beyond that. */
    public record Size(int encodedBytes, long collectionBytes) {}

    /** Encodes a value only to measure it. */
    public Size sizeOf(@Nullable T value, References references) {
        return write(value, references, null, out -> {
            long collectionBytes = out.collectionBytes();
            return new Size(out.finish().length, collectionBytes);
        });
    }

    /** Reads one value, which must fill the array. */
    public @Nullable T decode(byte[] bytes, References references) {
        return decode(bytes, 0, bytes.length, references);
    }

    /** Reads one value, which must fill the range. The value shares no memory with the array. */
    public @Nullable T decode(byte[] bytes, int offset, int length, References references) {
        return decode(bytes, offset, length, references, null);
    }

    private @Nullable T decode(
            byte[] bytes, int offset, int length, References references, @Nullable Set<RecordShape.Field> missing) {
        try {
            CodecLimits.checkSize(length, maxBytes);
            try (Input in = new Input(bytes, offset, length, references, maxBytes, skipsNewFields)) {
                in.collectMissingFields(missing);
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
        try (Input in = new Input(bytes, 0, bytes.length, references, maxBytes, skipsNewFields)) {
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
     * Returns what to store with a message id, to compare a retry with by {@link #matches} (D4). It is the same for equal
     * values in every JVM, and has 17 bytes and 3 more for each field. Replies are left out, and an address counts by its
     * path.
     */
    public byte[] digest(T value) {
        return digests(value).make();
    }

    /**
     * Returns whether a value has the content that a {@link #digest} was made of, perhaps by another release. Only the
     * fields that its records had then are compared, at any depth.
     */
    public boolean matches(byte[] storedDigest, T value) {
        return digests(value).matches(storedDigest, schema.fieldTags());
    }

    /**
     * Returns whether a digest that does not {@linkplain #matches match} covers fields which this release lacks. The
     * value may then be a repeat after all, and only a newer release can tell.
     */
    public boolean needsNewerRelease(byte[] storedDigest, T value) {
        return digests(value).isOfNewerRecords(storedDigest, schema.fieldTags());
    }

    /** Returns whether an encoded value repeats a stored one, in the fields that its records had when it was stored. */
    public boolean same(byte[] stored, byte[] repeated, References references) {
        if (Arrays.equals(stored, repeated)) {
            return true;
        }
        Set<RecordShape.Field> added = new HashSet<>();
        T first = decode(stored, 0, stored.length, references, added);
        FieldFilter storedFields = field -> !added.contains(field);
        return Arrays.equals(
                write(first, References.NONE, storedFields),
                write(decode(repeated, references), References.NONE, storedFields));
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

    /**
     * Returns a hash of all that decides what a stored value reads as, at any depth: versions, and the code of upcasters
     * and constructors. Adding a plain subtype, field or constant does not change it. It reads class files, so keep the
     * result.
     */
    public long meaning() {
        return schema.meaning();
    }

    /** Returns a description of what this codec writes and reads, to be stored for a later {@link #unreadableBy}. */
    public byte[] outline() {
        return schema.outline(shape).encode();
    }

    /** Returns a line for each thing that this codec may write, and the codec with an {@link #outline} cannot read. */
    public List<String> unreadableBy(byte[] outline) {
        return schema.outline(shape).unreadableBy(Outline.decode(outline), name, skipsNewFields);
    }

    Shape shape() {
        return shape;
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

    private Digests digests(T value) {
        return new Digests(filter -> write(value, References.NONE, filter));
    }

    /** Writes the canonical form if there is a filter, and otherwise the stored form. */
    private byte[] write(@Nullable T value, References references, @Nullable FieldFilter filter) {
        return write(value, references, filter, Output::finish);
    }

    private <R> R write(
            @Nullable T value, References references, @Nullable FieldFilter filter, Function<Output, R> finish) {
        try {
            Output out = Output.open(references, maxBytes, filter);
            out.write(shape, value);
            return finish.apply(out);
        } catch (RuntimeException e) {
            throw CodecException.during("Cannot encode " + name, e);
        }
    }

    @SuppressWarnings("unchecked") // the shape was made from T
    private @Nullable T read(Input in) {
        return (T) in.readRoot(shape);
    }

    /** Returns 64 bits of the SHA-256 of a text. */
    static long hash(String text) {
        return ByteBuffer.wrap(sha256(text.getBytes(StandardCharsets.UTF_8))).getLong();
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
