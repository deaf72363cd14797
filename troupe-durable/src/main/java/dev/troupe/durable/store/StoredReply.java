package dev.troupe.durable.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.core.spi.ExceptionDescription;
import java.nio.ByteBuffer;

/**
 * The first reply to an ask with an id.
 *
 * @param content the answer as the codec wrote it, or the description of a refusal's cause
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record StoredReply(boolean refused, byte[] content) {
    /** Returns the reply that {@code Reply.fail} makes. It calls the exception's methods, which are user code. */
    public static StoredReply refusal(Throwable cause) {
        return new StoredReply(true, ExceptionDescription.of(cause).toBytes());
    }

    /** Reads one, or throws {@link IllegalArgumentException} if it is damaged. */
    public static StoredReply of(byte[] data) {
        ByteBuffer in = Checksum.open(data, 0);
        return new StoredReply(in.get() != 0, Checksum.rest(in));
    }

    /** Returns what stands for the cause of a refusal. Format 1 stored only its text, which never starts with byte 1. */
    public Throwable cause() {
        return content.length > 0 && content[0] == 1
                ? ExceptionDescription.fromBytes(content).toThrowable()
                : new RuntimeException(new String(content, UTF_8));
    }

    /** Returns the stored form. */
    public byte[] data() {
        return Checksum.seal(
                Checksum.allocate(1 + content.length)
                        .put((byte) (refused ? 1 : 0))
                        .put(content),
                0);
    }
}
