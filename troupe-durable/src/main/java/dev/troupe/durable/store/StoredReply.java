package dev.troupe.durable.store;

import java.nio.ByteBuffer;

/**
 * The first reply to an ask with an id.
 *
 * @param content the answer as the codec wrote it, or the cause of a refusal as UTF-8 text
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record StoredReply(boolean refused, byte[] content) {
    /** Reads one, or throws {@link IllegalArgumentException} if it is damaged. */
    public static StoredReply of(byte[] data) {
        ByteBuffer in = Checksum.open(data, 0);
        return new StoredReply(in.get() != 0, Checksum.rest(in));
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
