package dev.troupe.cluster.remote;

import dev.troupe.AskException;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.durable.codec.Codec;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The asks whose {@code Reply} has left this node, by the number under which it left. */
final class OpenAsks {
    private final Map<Long, Entry> entries = new ConcurrentHashMap<>(1_024);
    private final AtomicLong numbers = new AtomicLong();

    /** One ask in one message. */
    final class Entry {
        final long number = numbers.incrementAndGet();
        final Ask<@Nullable Object> ask;
        final @Nullable Codec<Object> answers; // null for a request to the runtime, whose answer is empty
        volatile @Nullable PeerSession holder;

        @Nullable
        EncodedEnvelope mail; // what it left in, unless that was an answer or a stored message; published by the link

        private final @Nullable Envelope envelope;

        private Entry(Ask<@Nullable Object> ask, @Nullable Codec<Object> answers, @Nullable Envelope envelope) {
            this.ask = ask;
            this.answers = answers;
            this.envelope = envelope;
        }

        void remove() {
            entries.remove(number);
        }

        /** Sends the envelope again, since the node that had accepted it is giving up its shard. */
        void handedBack(PeerSession by) {
            EncodedEnvelope sent = Objects.requireNonNull(mail);
            sent.withdraw();
            sent.to.lane().handedBack(by, sent.to, sent.envelope);
        }

        /** Ends the ask as it ended on the other node, unless it was published and another copy still holds it (G4). */
        void fail(Ask.Failed how) {
            if (ask.equals(envelope)) {
                ask.abort(how);
            } else if (how.reason() != AskException.Reason.FAILED
                    && envelope instanceof AskHolder askHolder
                    && askHolder.asks().size() == 1) {
                askHolder.release(how.reason(), how.text(), how.cause());
            } else {
                ask.abort(new Ask.Failed(how.reason(), true, how.text(), how.cause()));
            }
        }
    }

    Entry add(Ask<@Nullable Object> ask, @Nullable Codec<Object> answers, @Nullable Envelope envelope) {
        var entry = new Entry(ask, answers, envelope);
        entries.put(entry.number, entry);
        return entry;
    }

    @Nullable
    Entry find(long number) {
        return entries.get(number);
    }

    @Nullable
    Entry take(long number) {
        return entries.remove(number);
    }

    /** Drops the asks that ended here, by a timeout for example, and tells the nodes that hold them. */
    void sweep() {
        for (Entry entry : entries.values()) {
            if (entry.ask.isDone() && take(entry.number) != null) {
                PeerSession holder = entry.holder;
                if (holder != null) {
                    holder.link().send(new Packet.Cancel(entry.number));
                }
            }
        }
    }

    /** Fails the asks that a node held, or with null, all of them. */
    void lose(@Nullable PeerSession gone, String why) {
        for (Entry entry : entries.values()) {
            if ((gone == null || gone.equals(entry.holder)) && take(entry.number) != null) {
                entry.fail(
                        new Ask.Failed(AskException.Reason.UNREACHABLE, true, why + " before the answer came", null));
            }
        }
    }
}
