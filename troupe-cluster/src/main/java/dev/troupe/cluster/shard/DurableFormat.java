package dev.troupe.cluster.shard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.cluster.remote.Format;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.CodecException;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.Placement.Identified;
import dev.troupe.durable.spi.Placement.WakeUp;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What goes to a durable entity over the network: asks, with or without an id, wake-ups and control messages. */
public record DurableFormat(Supplier<Codec<Object>> messages) implements Format {
    private static final byte ASK = 1;
    private static final byte WAKE_UP = 2;
    private static final byte CONTROL = 3;
    private static final byte[] NO_ID = {};
    private static final Format CONTROLS = Format.of(Codec.forMessages(ControlMessage.class));

    @Override
    public int tag() {
        return 0;
    }

    @Override
    public Codec<Object> codec() {
        return messages.get();
    }

    @Override
    public byte[] encode(Object message, References references) {
        return switch (message) {
            case WakeUp(long commit) ->
                ByteBuffer.allocate(9).put(WAKE_UP).putLong(commit).array();
            case ControlMessage control -> join(CONTROL, NO_ID, CONTROLS.encode(control, references));
            case Identified(var payload, var id) -> join(ASK, id.getBytes(UTF_8), codec().encode(payload, references));
            default -> join(ASK, NO_ID, codec().encode(message, references));
        };
    }

    private static byte[] join(byte kind, byte[] id, byte[] value) {
        return ByteBuffer.allocate(3 + id.length + value.length)
                .put(kind)
                .putChar((char) id.length)
                .put(id)
                .put(value)
                .array();
    }

    @Override
    public @Nullable Object decode(ByteBuffer bytes, References references) {
        try {
            byte kind = bytes.get();
            if (kind == WAKE_UP) {
                return new WakeUp(bytes.getLong());
            } else if (kind != ASK && kind != CONTROL) {
                throw new CodecException("the type is durable here, and the sender takes it for a plain one");
            }
            byte[] id = new byte[bytes.getChar()];
            bytes.get(id);
            Object message = (kind == CONTROL ? CONTROLS : Format.of(codec())).decode(bytes, references);
            return id.length == 0 || message == null ? message : new Identified(message, new String(id, UTF_8));
        } catch (BufferUnderflowException e) {
            throw new CodecException("the message is cut short");
        }
    }
}
