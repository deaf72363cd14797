package dev.troupe.cluster.remote;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/**
 * The references of messages that go through the store, and so may be read on any node, at any later time. One whose
 * incarnation is gone leads nowhere. A reply holds the date at which its ask times out, since nodes share no other clock.
 */
public record StoredMail(Exchange exchange) implements References {
    private static final int DUE_AT = 2 * Long.BYTES;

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
        byte[] bytes = new Outbound(exchange, null).writeReply(reply, answers);
        long nanosLeft = ByteBuffer.wrap(bytes).getLong(DUE_AT);
        return nanosLeft == Target.FOREVER
                ? Arrays.copyOf(bytes, DUE_AT)
                : ByteBuffer.wrap(bytes)
                        .putLong(DUE_AT, nowMillis() + TimeUnit.NANOSECONDS.toMillis(nanosLeft))
                        .array();
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        var in = ByteBuffer.wrap(bytes);
        long node = in.getLong();
        long number = in.getLong();
        OpenAsks.Entry own =
                exchange.incarnations().isOwn(node) ? exchange.asks().find(number) : null;
        if (own != null) {
            return own.ask;
        }
        PeerSession origin = exchange.sessions().find(node);
        var ask = new RemoteAsk(exchange, origin, number, answers);
        if (in.hasRemaining()) {
            ask.setTimeout(
                    exchange.mailContext().scheduler().timeouts(),
                    TimeUnit.MILLISECONDS.toNanos(Math.max(0, in.getLong() - nowMillis())));
        }
        ask.passedOn();
        if (origin == null) {
            ask.abandon();
        }
        return ask;
    }

    private long nowMillis() {
        return exchange.mailContext().scheduler().timeouts().now().toEpochMilli();
    }
}
