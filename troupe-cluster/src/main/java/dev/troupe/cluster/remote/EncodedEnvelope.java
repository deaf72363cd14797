package dev.troupe.cluster.remote;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.mail.Ask;
import dev.troupe.core.mail.AskHolder;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.ThreadContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An encoded envelope, which its lane keeps until some node has accepted it. Guarded by that lane. */
final class EncodedEnvelope {
    private static final int OVERHEAD_BYTES = 256; // this object, its envelope and its packet

    final RoutedPid<?> to;
    final Envelope envelope;
    final Packet.Deliver packet;
    final int bytes;
    long parkedAt; // the views that had begun when it last had to wait for a route

    private final List<OpenAsks.Entry> asks;
    private final Object sender;

    EncodedEnvelope(
            RoutedPid<?> to, Envelope envelope, Packet.Deliver packet, List<OpenAsks.Entry> asks, Object sender) {
        this.sender = sender;
        this.to = to;
        this.envelope = envelope;
        this.packet = packet;
        this.asks = asks;
        this.bytes = packet.message().remaining() + OVERHEAD_BYTES;
    }

    /** Returns who sends in a turn: its actor, or else the thread (G2). */
    static Object senderIn(ThreadContext context) {
        Object actor = context.actor();
        return actor != null ? actor : context.thread();
    }

    boolean isOpenAsk(Object from, String id) {
        return sender.equals(from)
                && envelope instanceof Ask<?> ask
                && !ask.isDone()
                && packet.id().equals(id);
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

    /** Settles one that no handler has seen. */
    void reject(DeadLetter.Reason reason, String why) {
        withdraw();
        if (envelope instanceof Ask<?> ask) {
            ask.abort(new Ask.Failed(
                    reason == DeadLetter.Reason.STOPPED ? AskException.Reason.STOPPED : AskException.Reason.UNREACHABLE,
                    false,
                    to.path() + " " + why,
                    null));
        }
        to.giveUp(envelope, reason, new IllegalStateException(to.path() + " " + why));
    }

    /** Settles one that was sent to a node which is gone. */
    void lose(String why) {
        withdraw();
        var cause = new IllegalStateException(why + ", so " + to.path() + " may or may not have had the message");
        if (!(envelope instanceof Ask<?> ask) || !ask.isDone() || ask.failure() != null) {
            to.giveUp(envelope, DeadLetter.Reason.UNREACHABLE, cause);
        }
    }
}
