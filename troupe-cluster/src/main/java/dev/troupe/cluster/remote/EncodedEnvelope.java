package dev.troupe.cluster.remote;

import dev.troupe.DeadLetter;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An encoded envelope, which its lane keeps until some node has accepted it. Guarded by that lane. */
final class EncodedEnvelope {
    private static final int OVERHEAD_BYTES = 256; // this object, its envelope and its packet

    final RoutedPid<?> to;
    final Envelope envelope;
    final int bytes;

    /** How many views had begun when it last had to wait for a route. */
    long parkedAt;

    /** Whether it waits for its type to get a host while this node is starting, as the ask of a resumed run must. */
    boolean awaitsHost;

    private final List<OpenAsks.Entry> asks;
    private final long encodedAtNanos;
    private Packet.@Nullable Deliver packet; // dropped once it is settled, since its asks may stay open for long
    private volatile boolean settled;

    EncodedEnvelope(RoutedPid<?> to, Envelope envelope, Packet.Deliver packet, List<OpenAsks.Entry> asks) {
        this.to = to;
        this.envelope = envelope;
        this.packet = packet;
        this.asks = asks;
        this.bytes = packet.message().remaining() + OVERHEAD_BYTES;
        this.encodedAtNanos = asks.isEmpty() ? 0 : to.exchange.nanoTime();
        for (int i = 0; i < asks.size(); i++) {
            asks.get(i).mail = this;
        }
    }

    /** Returns a condition, for one thread, that holds once all of these envelopes are accepted or given up. */
    static BooleanSupplier whenSettled(Queue<EncodedEnvelope> open) {
        return () -> {
            while (!open.isEmpty() && open.element().settled) {
                open.remove();
            }
            return open.isEmpty();
        };
    }

    /** Returns what to send. If it has waited, that says for how long, so that its asks' time left is right. */
    Packet.Deliver packet(boolean waited) {
        Packet.Deliver encoded = Objects.requireNonNull(packet);
        return waited && !asks.isEmpty() ? encoded.after(to.exchange.nanoTime() - encodedAtNanos) : encoded;
    }

    void markSettled() {
        packet = null;
        settled = true;
    }

    /** Returns whether it is an ask that nobody waits for any longer. */
    boolean isUnwanted() {
        return envelope instanceof Ask<?> ask && ask.isDone();
    }

    /** Notes that a handler may see it from now on. Returns false if an asker has been told that none ever will. */
    boolean markSeen() {
        return !(envelope instanceof AskHolder askHolder) || askHolder.markAllSeen();
    }

    /** Notes which node has its asks, if any does. */
    void heldBy(@Nullable PeerSession session) {
        for (int i = 0; i < asks.size(); i++) {
            asks.get(i).holder = session;
        }
    }

    /** Takes its asks out of the table, since no other node will answer them. */
    void withdraw() {
        asks.forEach(OpenAsks.Entry::remove);
    }

    /** Gives it up, with no handler having seen it. */
    void giveUp(DeadLetter.Reason reason) {
        withdraw();
        to.giveUp(envelope, reason, null);
    }

    /** Like {@link #giveUp}. The text completes a sentence that starts with the recipient's path. */
    void reject(DeadLetter.Reason reason, String why) {
        withdraw();
        to.reject(envelope, reason, why);
    }

    /** Gives up an envelope that was sent to a node which is gone. */
    void lose(String why) {
        withdraw();
        var cause = new IllegalStateException(why + ", so " + to.path() + " may or may not have had the message");
        if (!(envelope instanceof Ask<?> ask) || !ask.isDone() || ask.failure() != null) {
            to.giveUp(envelope, DeadLetter.Reason.UNREACHABLE, cause);
        }
    }
}
