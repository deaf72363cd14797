package dev.troupe.cluster.remote;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.PidType;
import dev.troupe.durable.codec.References;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The references of one value that another node sent. Its replies count only once all of it has been decoded. */
final class Inbound implements References {
    private final Exchange exchange;
    private final PeerSession from;
    private final long waitedNanos;
    private List<RemoteAsk> asks = List.of();

    Inbound(Exchange exchange, PeerSession from, long waitedNanos) {
        this.waitedNanos = waitedNanos;
        this.exchange = exchange;
        this.from = from;
    }

    /** Starts to hold the asks that were read, and returns the one with this number, which will be the envelope. */
    @Nullable
    RemoteAsk adopt(long own) {
        RemoteAsk found = null;
        for (int i = 0; i < asks.size(); i++) {
            RemoteAsk ask = asks.get(i);
            from.hold(ask);
            if (ask.number == own) {
                found = ask;
            } else {
                ask.passedOn();
            }
        }
        return found;
    }

    @Override
    public Reply<?> readReply(byte[] bytes, Codec<Object> answers) {
        var in = ByteBuffer.wrap(bytes).position(Long.BYTES);
        var ask = new RemoteAsk(exchange, from, in.getLong(), answers);
        long nanosLeft = in.getLong();
        if (nanosLeft != Target.FOREVER) {
            ask.setTimeout(exchange.mailContext().scheduler().timeouts(), Math.max(0, nanosLeft - waitedNanos));
        }
        if (asks.isEmpty()) {
            asks = new ArrayList<>(1);
        }
        asks.add(ask);
        return ask;
    }

    @Override
    public Pid<?> readPid(byte[] bytes, PidType declared) {
        return exchange.pids().read(bytes, declared);
    }

    @Override
    public byte[] writePid(Pid<?> pid, PidType declared) {
        throw new UnsupportedOperationException("It only reads");
    }

    @Override
    public byte[] writeReply(Reply<?> reply, Codec<Object> answers) {
        throw new UnsupportedOperationException("It only reads");
    }
}
