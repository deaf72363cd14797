package dev.troupe.durable.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.troupe.durable.spi.Address;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of a durable pid: a zero, and then its type, id and message id, each after its length. */
public record DurablePidBytes(Address address, @Nullable String messageId) {
    private static final byte DURABLE = 0;

    /** Reads one, or returns null if the bytes are those of another kind of pid. */
    public static @Nullable DurablePidBytes read(byte[] bytes) {
        var in = ByteBuffer.wrap(bytes);
        if (in.get() != DURABLE) {
            return null;
        }
        var address = new Address(text(in), Address.check(text(in), "id"));
        String messageId = text(in);
        return new DurablePidBytes(address, messageId.isEmpty() ? null : messageId);
    }

    /** Returns the stored form. */
    public byte[] write() {
        byte[] type = address.type().getBytes(UTF_8);
        byte[] id = address.id().getBytes(UTF_8);
        byte[] message = requireNonNullElse(messageId, "").getBytes(UTF_8);
        var out = ByteBuffer.allocate(1 + 3 * Short.BYTES + type.length + id.length + message.length)
                .put(DURABLE);
        for (byte[] text : List.of(type, id, message)) {
            out.putShort((short) text.length).put(text);
        }
        return out.array();
    }

    private static String text(ByteBuffer in) {
        byte[] text = new byte[in.getShort()];
        in.get(text);
        return new String(text, UTF_8);
    }
}
