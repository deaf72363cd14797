package dev.troupe.cluster.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.Pid;
import dev.troupe.cluster.member.View;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.codec.CodecException;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Addresses as bytes that mean the same on every node (C1): a kind, an incarnation and two texts. For an actor those are
 * its key and, only for show, its path. For an entity they are its type and id, and there is no incarnation. A durable
 * one's type is followed by a comma and its message id, if it has one.
 */
public final class Pids {
    private static final byte ACTOR = 1;
    private static final byte ENTITY = 2;
    private static final byte DURABLE = 3;
    private static final int HEADER_BYTES = 11;

    private final Exchange exchange;
    private final Exports exports;
    private final Map<PidType, Format> formats = new ConcurrentHashMap<>();
    private volatile @Nullable DurableExtension durables;

    Pids(Exchange exchange, Exports exports) {
        this.exchange = exchange;
        this.exports = exports;
    }

    /** Sets the runtime that durable entities' addresses belong to. */
    public void resolveDurablesBy(DurableExtension runtime) {
        durables = runtime;
    }

    byte[] write(Pid<?> pid, PidType declared) {
        return write(pid, format(declared));
    }

    /** Encodes an address. From then on other nodes may send a local actor messages in that format. */
    public byte[] write(Pid<?> pid, Format format) {
        return switch (pid) {
            case RemotePid<?> remote -> write(ACTOR, remote.node(), remote.key(), remote.path());
            case ShardedPid<?> entity ->
                write(ENTITY, 0, entity.address().type(), entity.address().id());
            case DurablePid<?> durable ->
                write(
                        DURABLE,
                        0,
                        durable.type() + "," + Objects.requireNonNullElse(DurableExtension.messageIdOf(durable), ""),
                        durable.id());
            default -> write(ACTOR, exchange.incarnations().self(), exports.add(Target.of(pid), format), pid.path());
        };
    }

    private static byte[] write(byte kind, long node, String first, String second) {
        byte[] head = first.getBytes(UTF_8);
        byte[] tail = second.getBytes(UTF_8);
        return ByteBuffer.allocate(HEADER_BYTES + head.length + tail.length)
                .put(kind)
                .putLong(node)
                .putChar((char) head.length)
                .put(head)
                .put(tail)
                .array();
    }

    Pid<?> read(byte[] bytes, PidType declared) {
        return read(bytes, format(declared));
    }

    /** Decodes an address. One of this node's own actors comes back as the very same {@code Pid}. */
    public Pid<?> read(byte[] bytes, Format format) {
        var in = ByteBuffer.wrap(bytes);
        byte kind = in.get();
        long node = in.getLong();
        int end = HEADER_BYTES + in.getChar();
        var first = new String(bytes, HEADER_BYTES, end - HEADER_BYTES, UTF_8);
        if (kind == ACTOR) {
            boolean mine = exchange.incarnations().isOwn(node);
            LaneEndpoint.Recipient local = mine ? exports.find(first, 0) : null;
            if (local != null) {
                return local.target();
            }
            var remote = new RemotePid<>(exchange, node, first, () -> rest(bytes, end), format);
            if (mine) {
                remote.stoppedForGood();
            }
            return remote;
        }
        String id = Address.check(rest(bytes, end), "id");
        if (kind == ENTITY) {
            return new ShardedPid<>(exchange, new Address(first, id), format);
        }
        String[] typeAndMessageId = first.split(",", 2);
        String messageId = typeAndMessageId[1].isEmpty() ? null : typeAndMessageId[1];
        return Objects.requireNonNull(durables).pid(new Address(typeAndMessageId[0], id), messageId, format::codec);
    }

    /** Returns whether a cluster wrote these bytes. A store's mail may date from before it had one. */
    static boolean isAddress(byte[] bytes) {
        var in = ByteBuffer.wrap(bytes);
        return bytes.length >= HEADER_BYTES
                && in.get(0) >= ACTOR
                && in.get(0) <= DURABLE
                && in.getInt(1) == 0
                && HEADER_BYTES + in.getChar(9) <= bytes.length;
    }

    Pid<?> nowhere() {
        var nowhere =
                new RemotePid<>(exchange, View.NOBODY, "", () -> "/stopped", new Format.Refusing("it has stopped"));
        nowhere.stoppedForGood();
        return nowhere;
    }

    private static String rest(byte[] bytes, int from) {
        return new String(bytes, from, bytes.length - from, UTF_8);
    }

    private Format format(PidType declared) {
        Format known = formats.get(declared);
        return known != null ? known : formats.computeIfAbsent(declared, Pids::formatOf);
    }

    /** An address whose messages cannot be encoded can still be held, passed on and watched. */
    private static Format formatOf(PidType declared) {
        try {
            return Format.of(declared.messages());
        } catch (CodecException e) {
            return new Format.Refusing("a " + declared + " takes no mail from another node: " + e.getMessage());
        }
    }
}
