package dev.troupe.durable.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where one value is being written, as CBOR (RFC 8949). Digests of these bytes are stored, so they must be the same
 * whichever version of Jackson an application brings, and its generator is not used.
 *
 * <p>I1: between {@link #open} and {@link #finish}, one thread owns every field. I2: an output is kept for another
 * value only by {@code finish}, so one that failed half-way is never used again.
 */
final class Output {
    private static final Spares<Output> SPARES = new Spares<>(Output::new);
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    // The major types, and the first bytes that are whole items or need no length.
    private static final int UNSIGNED = 0x00;
    private static final int NEGATIVE = 0x20;
    private static final int BYTES = 0x40;
    private static final int TEXT = 0x60;
    private static final int ARRAY = 0x80;
    private static final int MAP = 0xa0;
    private static final int TAG = 0xc0;
    private static final int INDEFINITE = 0x1f;
    private static final int FALSE = 0xf4;
    private static final int TRUE = 0xf5;
    private static final int NULL = 0xf6;
    private static final int FLOAT = 0xfa;
    private static final int DOUBLE = 0xfb;
    private static final int BREAK = 0xff;

    private static final int INLINE = 24; // a smaller argument is part of the first byte

    private final CodecLimits limits = new CodecLimits();
    private References references = References.NONE;
    private @Nullable FieldFilter filter;
    private byte[] buffer = new byte[512];
    private int size;
    private long collectionBytes;
    private int maxBytes;

    private Output() {}

    static Output open(References references, int maxBytes, @Nullable FieldFilter filter) {
        Output out = SPARES.take();
        out.references = references;
        out.filter = filter;
        out.limits.reset(maxBytes);
        out.maxBytes = maxBytes;
        out.size = 0;
        out.collectionBytes = 0;
        return out;
    }

    /** Returns the bytes of something that is written often, such as a name. */
    static byte[] fragment(Consumer<Output> writer) {
        Output out = open(References.NONE, Codec.MAX_BYTES, null);
        writer.accept(out);
        return out.finish();
    }

    byte[] finish() {
        CodecLimits.checkSize(size, maxBytes);
        byte[] bytes = Arrays.copyOf(buffer, size);
        if (buffer.length <= Spares.MAX_KEPT_BYTES) {
            references = References.NONE;
            filter = null;
            SPARES.keep(this);
        }
        return bytes;
    }

    /** Counts the heap that a collection's own objects take, which its encoded size does not show. */
    void countCollection(long heapBytes) {
        collectionBytes += heapBytes;
    }

    long collectionBytes() {
        return collectionBytes;
    }

    CodecLimits limits() {
        return limits;
    }

    References references() {
        return references;
    }

    /** Returns whether this is the form for a digest, which is never read back. */
    boolean canonical() {
        return filter != null;
    }

    /** Returns what chooses the fields of the canonical form, or null if this is the stored form. */
    @Nullable
    FieldFilter filter() {
        return filter;
    }

    void write(Shape shape, @Nullable Object value) {
        if (value == null) {
            nothing();
        } else if (shape instanceof Scalars.Text text) { // the commonest two, which the compiler can then inline
            text.write(this, value);
        } else if (shape instanceof Scalars.Whole whole) {
            whole.write(this, value);
        } else {
            shape.write(this, value);
        }
    }

    /** Writes items whose order does not count for equality. The canonical form sorts them by their bytes. */
    <E extends @Nullable Object> void writeUnordered(Iterable<E> items, Consumer<E> writer) {
        if (!canonical()) {
            items.forEach(writer);
            return;
        }
        int start = size;
        List<byte[]> written = new ArrayList<>();
        for (E item : items) {
            int from = size;
            writer.accept(item);
            written.add(Arrays.copyOfRange(buffer, from, size));
        }
        written.sort(Arrays::compareUnsigned);
        size = start;
        written.forEach(this::raw);
    }

    void nothing() {
        put(NULL);
    }

    void bool(boolean value) {
        put(value ? TRUE : FALSE);
    }

    void integer(long value) {
        head(value < 0 ? NEGATIVE : UNSIGNED, value < 0 ? ~value : value);
    }

    /** Writes a bignum, however small it is. */
    void integer(BigInteger value) {
        boolean negative = value.signum() < 0;
        tag(negative ? 3 : 2);
        bytes((negative ? value.not() : value).toByteArray());
    }

    /** All NaNs are equal in a record, and are written alike. */
    void fraction(float value) {
        put(FLOAT);
        int at = reserve(Integer.BYTES);
        INT.set(buffer, at, Float.floatToIntBits(value));
    }

    void fraction(double value) {
        put(DOUBLE);
        int at = reserve(Long.BYTES);
        LONG.set(buffer, at, Double.doubleToLongBits(value));
    }

    /** Writes text that has no lone surrogate. */
    void text(String value) {
        text(value.getBytes(StandardCharsets.UTF_8));
    }

    void text(byte[] utf8) {
        head(TEXT, utf8.length);
        raw(utf8);
    }

    /** Writes text that is short and plain, as most is, with no copy. Of any other it writes nothing, and says false. */
    boolean shortAscii(String value) {
        int length = value.length();
        if (length >= INLINE) {
            return false;
        }
        int at = reserve(1 + length);
        byte[] to = buffer;
        to[at] = (byte) (TEXT | length);
        for (int i = 0; i < length; i++) {
            char c = value.charAt(i);
            if (c > 0x7f) {
                size = at;
                return false;
            }
            to[at + 1 + i] = (byte) c;
        }
        return true;
    }

    void bytes(byte[] value) {
        head(BYTES, value.length);
        raw(value);
    }

    void tag(int number) {
        head(TAG, number);
    }

    /** Starts an array of two items. */
    void pair() {
        head(ARRAY, 2);
    }

    /** Starts a map of one entry, whose value comes next. */
    void named(String key) {
        head(MAP, 1);
        text(key);
    }

    void startArray() {
        put(ARRAY | INDEFINITE);
    }

    void startMap() {
        put(MAP | INDEFINITE);
    }

    /** Ends the last {@link #startArray} or {@link #startMap}. */
    void end() {
        put(BREAK);
    }

    /** Writes a {@link #fragment}. */
    void raw(byte[] bytes) {
        int at = reserve(bytes.length);
        System.arraycopy(bytes, 0, buffer, at, bytes.length);
    }

    /** Refuses something that is too large before it is copied. */
    void checkFits(int bytes) {
        CodecLimits.checkSize(bytes, maxBytes);
    }

    /** Writes a major type and its argument, in the fewest bytes. */
    private void head(int major, long argument) {
        if (argument < INLINE) {
            put(major | (int) argument);
        } else {
            longHead(major, argument);
        }
    }

    private void longHead(int major, long argument) {
        int width = argument < 1 << 8 ? 1 : argument < 1 << 16 ? 2 : argument < 1L << 32 ? 4 : 8;
        put(major | (INLINE + Integer.numberOfTrailingZeros(width)));
        int at = reserve(width);
        switch (width) {
            case 1 -> buffer[at] = (byte) argument;
            case 2 -> SHORT.set(buffer, at, (short) argument);
            case 4 -> INT.set(buffer, at, (int) argument);
            default -> LONG.set(buffer, at, argument);
        }
    }

    private void put(int value) {
        int at = reserve(1);
        buffer[at] = (byte) value;
    }

    /** Returns where so many more bytes go. It may replace the buffer. */
    private int reserve(int bytes) {
        int at = size;
        if (bytes > buffer.length - at) {
            grow((long) at + bytes);
        }
        size = at + bytes;
        return at;
    }

    private void grow(long needed) {
        CodecLimits.checkSize(needed, maxBytes);
        long roomy = Math.max(2L * buffer.length, needed + 1024); // one large text is often nearly all of a value
        buffer = Arrays.copyOf(buffer, (int) Math.min(roomy, maxBytes));
    }
}
