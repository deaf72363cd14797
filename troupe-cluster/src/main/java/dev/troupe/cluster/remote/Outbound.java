package dev.troupe.cluster.remote;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The references of one value that is being encoded. A reply is written as this incarnation, a number and the nanoseconds that it has left. */
final class Outbound implements References {
    private final Exchange exchange;
    private final @Nullable Envelope envelope;
    private List<OpenAsks.Entry> asks = List.of();
    private long ownAsk;

    Outbound(Exchange exchange, @Nullable Envelope envelope) {
        this.exchange = exchange;
        this.envelope = envelope;
    }

    /** Returns the asks that were written. */
    List<OpenAsks.Entry> asks() {
        return asks;
    }

    /** Returns the number of the ask that the envelope itself is, or 0. */
    long ownAsk() {
        return ownAsk;
    }

    long export(Ask<@Nullable Object> ask, @Nullable Codec<Object> answers) {
        OpenAsks.Entry entry = exchange.asks().add(ask, answers, envelope);
        if (asks.isEmpty()) {
            asks = new ArrayList<>(1);
        }
        asks.add(entry);
        if (ask.equals(envelope)) {
            ownAsk = entry.number;
        }
        return entry.number;
    }

    @Override
    @SuppressWarnings("unchecked") // the codec decodes only what the reply's field declares
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        if (!(reply instanceof Ask<?> ask)) {
            throw new IllegalArgumentException(
                    "Not a reply that Troupe made: " + reply.getClass().getName());
        }
        return ByteBuffer.allocate(3 * Long.BYTES)
                .putLong(exchange.incarnations().self())
                .putLong(export((Ask<@Nullable Object>) ask, answers))
                .putLong(ask.nanosLeft())
                .array();
    }

    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        return exchange.pids().write(pid, declared);
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        throw new UnsupportedOperationException("It only writes");
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        throw new UnsupportedOperationException("It only writes");
    }
}
