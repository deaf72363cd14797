package dev.troupe.cluster.remote;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import java.nio.ByteBuffer;

/**
 * The references of messages that go through the store, and so may be read on any node, at any later time. One whose
 * incarnation is gone leads nowhere.
 */
public record StoredMail(Exchange exchange) implements References {
    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        return exchange.pids().write(pid, declared);
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        return Pids.isAddress(bytes)
                ? exchange.pids().read(bytes, declared)
                : exchange.pids().nowhere();
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        return new Outbound(exchange, null).writeReply(reply, answers);
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        var in = ByteBuffer.wrap(bytes);
        long node = in.getLong();
        long number = in.getLong();
        OpenAsks.Entry own = exchange.isSelf(node) ? exchange.asks().find(number) : null;
        if (own != null) {
            return own.ask;
        }
        PeerSession origin = exchange.session(node);
        var ask = new RemoteAsk(exchange, origin, number, answers);
        ask.passedOn();
        if (origin == null) {
            ask.abandon();
        }
        return ask;
    }
}
