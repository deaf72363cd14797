package dev.troupe.durable.codec;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.dataformat.cbor.CBORConstants;
import tools.jackson.dataformat.cbor.CBORGenerator;

/**
 * Where one value is being written. Making a generator costs more than writing a small record, so a few are kept.
 *
 * <p>The shapes write the framing of records and collections as ready bytes, past the generator's own tracking of where
 * it is. To the generator, the scalars between them are a sequence of top-level values.
 *
 * <p>I1: between {@link #open} and {@link #finish}, one thread owns every field. I2: an output is kept only by {@code
 * finish}, so one that failed half-way is never used again.
 */
final class Output {
    private static final Spares<Output> SPARES = new Spares<>(Output::new);

    private final Sink sink = new Sink();
    private final CBORGenerator cbor = (CBORGenerator) Cbor.FACTORY.createGenerator(ObjectWriteContext.empty(), sink);
    private final Limits limits = new Limits();
    private References references = References.NONE;
    private boolean canonical;

    private Output() {}

    static Output open(References references, int maxBytes, boolean canonical) {
        Output out = SPARES.take();
        out.references = references;
        out.canonical = canonical;
        out.limits.reset(maxBytes);
        out.sink.maxBytes = maxBytes;
        out.sink.size = 0;
        return out;
    }

    byte[] finish() {
        int size = position();
        byte[] bytes = Arrays.copyOf(sink.bytes, size);
        if (sink.bytes.length <= Spares.MAX_KEPT_BYTES) {
            references = References.NONE;
            SPARES.keep(this);
        }
        return bytes;
    }

    CBORGenerator cbor() {
        return cbor;
    }

    Limits limits() {
        return limits;
    }

    References references() {
        return references;
    }

    /** Returns whether this is the form for a digest, which is never read back. */
    boolean canonical() {
        return canonical;
    }

    void write(Shape shape, @Nullable Object value) {
        if (value == null) {
            cbor.writeNull();
        } else {
            shape.write(this, value);
        }
    }

    void fragment(byte[] bytes) {
        cbor.writeBytes(bytes, 0, bytes.length);
    }

    void startArray() {
        cbor.writeRaw(CBORConstants.BYTE_ARRAY_INDEFINITE);
    }

    void startMap() {
        cbor.writeRaw(CBORConstants.BYTE_OBJECT_INDEFINITE);
    }

    /** Ends the array or the map that was started last. */
    void end() {
        cbor.writeRaw(CBORConstants.BYTE_BREAK);
    }

    /** Refuses something that is too large before it is copied. */
    void checkFits(int bytes) {
        Limits.checkSize(bytes, sink.maxBytes);
    }

    /** Writes items whose order does not count for equality. The canonical form sorts them by their bytes. */
    <E extends @Nullable Object> void writeUnordered(Iterable<E> items, Consumer<E> writer) {
        if (!canonical) {
            items.forEach(writer);
            return;
        }
        int start = position();
        List<byte[]> written = new ArrayList<>();
        for (E item : items) {
            int from = sink.size;
            writer.accept(item);
            int to = position();
            written.add(Arrays.copyOfRange(sink.bytes, from, to));
        }
        written.sort(Arrays::compareUnsigned);
        sink.size = start;
        for (byte[] item : written) {
            sink.write(item, 0, item.length);
        }
    }

    private int position() {
        cbor.flush();
        return sink.size;
    }

    private static final class Sink extends OutputStream {
        byte[] bytes = new byte[512];
        int size;
        int maxBytes;

        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
            long needed = (long) size + length;
            Limits.checkSize(needed, maxBytes);
            if (needed > bytes.length) {
                bytes = Arrays.copyOf(bytes, (int) Math.min(2 * needed, maxBytes));
            }
            System.arraycopy(source, offset, bytes, size, length);
            size += length;
        }
    }
}
