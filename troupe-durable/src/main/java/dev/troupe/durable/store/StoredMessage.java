package dev.troupe.durable.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.core.spi.trace.Trace;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A stored message, as mail, timers and dead letters hold it.
 *
 * @param messageId the id by which it takes effect once (D4), if it has one
 * @param message as the codec wrote it
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record StoredMessage(Trace trace, @Nullable String messageId, byte[] message) {
    /** Reads one, or throws {@link IllegalArgumentException} if it is damaged. */
    public static StoredMessage of(byte[] data) {
        ByteBuffer in = Checksum.open(data, 0);
        Trace trace = Trace.read(in);
        byte[] id = new byte[in.getShort()];
        in.get(id);
        return new StoredMessage(trace, id.length == 0 ? null : new String(id, UTF_8), Checksum.rest(in));
    }

    /** Returns the stored form. */
    public byte[] data() {
        byte[] id = messageId == null ? new byte[0] : messageId.getBytes(UTF_8);
        ByteBuffer out = trace.writeTo(Checksum.allocate(trace.size() + Short.BYTES + id.length + message.length))
                .putShort((short) id.length)
                .put(id)
                .put(message);
        return Checksum.seal(out, 0);
    }
}
