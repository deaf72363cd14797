package dev.troupe.durable.client;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.reference.DurablePidBytes;
import dev.troupe.durable.spi.Address;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a durable pid as its type, id and message id, and leaves all other references to something else. */
public final class StoredReferences implements References {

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
        return new DurablePidBytes(entity.address, entity.messageId()).write();
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        DurablePidBytes stored = DurablePidBytes.read(bytes);
        if (stored == null) {
            return others.get().readPid(Arrays.copyOfRange(bytes, 1, bytes.length), declared);
        }
        return pids.pid(stored.address(), stored.messageId(), declared::messages);
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        return others.get().writeReply(reply, answers);
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        return others.get().readReply(bytes, answers);
    }
}
