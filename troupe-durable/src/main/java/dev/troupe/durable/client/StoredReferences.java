package dev.troupe.durable.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.store.Address;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a durable pid as its type, id and message id, and leaves all other references to something else. */
public final class StoredReferences implements References {
    private static final byte DURABLE = 0;
    private static final byte OTHER = 1;

    /** Makes the address of an entity. */
    @FunctionalInterface
    public interface PidFactory {
        /** The codec is asked for only if this node does not run the type. */
        EntityPid<?> pid(Address address, @Nullable String messageId, Supplier<Codec<Object>> messages);
    }

    private final PidFactory pids;
    private final Supplier<References> others;

    /** Creates the references of a node. */
    public StoredReferences(PidFactory pids, Supplier<References> others) {
        this.pids = pids;
        this.others = others;
    }

    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        if (!(pid instanceof EntityPid<?> entity)) {
            byte[] other = others.get().writePid(pid, declared);
            return ByteBuffer.allocate(1 + other.length).put(OTHER).put(other).array();
        }
        byte[] type = entity.type().getBytes(UTF_8);
        byte[] id = entity.id().getBytes(UTF_8);
        byte[] messageId = Objects.requireNonNullElse(entity.messageId(), "").getBytes(UTF_8);
        var out = ByteBuffer.allocate(1 + 3 * Short.BYTES + type.length + id.length + messageId.length)
                .put(DURABLE);
        for (byte[] text : new byte[][] {type, id, messageId}) {
            out.putShort((short) text.length).put(text);
        }
        return out.array();
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        var in = ByteBuffer.wrap(bytes);
        if (in.get() != DURABLE) {
            return others.get().readPid(Arrays.copyOfRange(bytes, 1, bytes.length), declared);
        }
        var address = new Address(text(in), Address.check(text(in), "id"));
        String messageId = text(in);
        return pids.pid(address, messageId.isEmpty() ? null : messageId, declared::messages);
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        return others.get().writeReply(reply, answers);
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        return others.get().readReply(bytes, answers);
    }

    private static String text(ByteBuffer in) {
        byte[] text = new byte[in.getShort()];
        in.get(text);
        return new String(text, UTF_8);
    }
}
