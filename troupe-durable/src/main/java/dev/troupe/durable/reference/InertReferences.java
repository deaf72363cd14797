package dev.troupe.durable.reference;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.spi.Address;
import java.lang.reflect.Proxy;
import java.util.Arrays;

/** Reads stored values where no system runs. A pid can be compared and asked for its address, and sends nothing. */
public final class InertReferences implements References {
    /** Creates them. */
    public InertReferences() {}

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        DurablePidBytes stored = DurablePidBytes.read(bytes);
        Address address = stored != null ? stored.address() : new Address("plain", Arrays.toString(bytes));
        return (Pid<?>) Proxy.newProxyInstance(
                DurablePid.class.getClassLoader(),
                new Class<?>[] {DurablePid.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "hashCode" -> address.hashCode();
                    case "equals" ->
                        arguments[0] instanceof Pid<?> other && address.path().equals(other.path());
                    case "type" -> address.type();
                    case "id" -> address.id();
                    case "path", "toString" -> address.path();
                    default ->
                        throw new IllegalStateException("Nothing can be sent to " + address.path() + " during verify");
                });
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        return new EndedReply();
    }

    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        return NONE.writePid(pid, declared);
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        return NONE.writeReply(reply, answers);
    }
}
