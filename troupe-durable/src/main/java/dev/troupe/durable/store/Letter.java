package dev.troupe.durable.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.core.mail.Trace;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A stored message, as mail, timers and dead letters hold it.
 *
 * @param messageId the id by which it takes effect once (D4), if it has one
 * @param message as the codec wrote it
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Letter(Trace trace, @Nullable String messageId, byte[] message) {
    private static final int HEADER_BYTES = 3 * Long.BYTES + 1 + Short.BYTES;

    /** Reads one, or throws {@link IllegalArgumentException} if it is damaged. */
    public static Letter of(byte[] data) {
        ByteBuffer in = Checksum.open(data, 0);
        var trace = new Trace(in.getLong(), in.getLong(), in.getLong(), in.get() != 0);
        byte[] id = new byte[in.getShort()];
        in.get(id);
        return new Letter(trace, id.length == 0 ? null : new String(id, UTF_8), Checksum.rest(in));
    }

    /** Returns the stored form. */
    public byte[] data() {
        byte[] id = messageId == null ? new byte[0] : messageId.getBytes(UTF_8);
        ByteBuffer out = Checksum.allocate(HEADER_BYTES + id.length + message.length)
                .putLong(trace.high())
                .putLong(trace.low())
                .putLong(trace.span())
                .put((byte) (trace.sampled() ? 1 : 0))
                .putShort((short) id.length)
                .put(id)
                .put(message);
        return Checksum.seal(out, 0);
    }
}
