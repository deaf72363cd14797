package dev.troupe.cluster.remote;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An address whose mail goes through a {@link Lane}.
 *
 * @param <T> the messages
 */
public abstract class RoutedPid<T> extends Target<T> {
    private static final ByteBuffer NO_MESSAGE = ByteBuffer.allocate(0);

    final Exchange exchange;

    /** Creates an address. */
    protected RoutedPid(Exchange exchange) {
        this.exchange = exchange;
    }

    /** Returns the lane to the recipient. */
    protected abstract Lane lane();

    /** Returns the recipient's id within that lane. */
    protected abstract String key();

    /** Returns how to encode its messages, or throws {@code CodecException} if they cannot be. */
    protected abstract Format format();

    @Override
    public final MailContext mailContext() {
        return exchange.mailContext();
    }

    @Override
    public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        return lane().send(this, envelope, maxWaitNanos, context);
    }

    @Override
    public final void stop(boolean afterMail, Watcher watcher) {
        request(afterMail ? Packet.Intent.POISON : Packet.Intent.STOP, watcher);
    }

    @Override
    public final Runnable watch(Watcher watcher) {
        return request(Packet.Intent.WATCH, watcher)::withdraw;
    }

    final ControlAsk.Pending request(Packet.Intent intent, Watcher watcher) {
        var pending = new ControlAsk.Pending(new ControlAsk(intent), watcher);
        deliver(pending, NEVER_FULL, ThreadContext.current());
        return pending;
    }

    /** Returns 0, unless the recipient is known to be on this node. */
    @Override
    public int backlog() {
        return 0;
    }

    @Override
    public boolean isClosed() {
        return false;
    }

    /** If the envelope only says that there is stored mail, returns that mail's commit, and otherwise 0. */
    protected long wakeUpCommit(Envelope envelope) {
        return 0;
    }

    /** Its node has said that the recipient has stopped. An entity starts again, so by default this means nothing. */
    void stoppedForGood() {}

    /** Encodes an envelope. If that fails, the envelope is a dead letter and this throws in the sender. */
    final EncodedEnvelope encode(int lane, Envelope envelope) {
        var references = new Outbound(exchange, envelope);
        try {
            Packet.Intent intent = Packet.Intent.MESSAGE;
            ByteBuffer bytes = NO_MESSAGE;
            int tag = 0;
            if (envelope instanceof ControlAsk.Pending pending) {
                intent = pending.request.intent;
                references.export(pending, null);
            } else {
                Format format = format();
                tag = format.tag();
                bytes = ByteBuffer.wrap(format.encode(envelope.message(), references));
            }
            var packet = new Packet.Deliver(
                    lane, key(), intent, tag, references.ownAsk(), 0, envelope.trace(mailContext()), bytes);
            return new EncodedEnvelope(this, envelope, packet, references.asks());
        } catch (RuntimeException e) {
            references.asks().forEach(OpenAsks.Entry::remove);
            giveUp(envelope, DeadLetter.Reason.UNREACHABLE, e);
            throw e;
        }
    }

    /** Delivers on this node, through an endpoint that the caller has entered. */
    final boolean deliverHere(LaneEndpoint endpoint, Envelope envelope, long maxWaitNanos, ThreadContext context) {
        Target<?> target = Objects.requireNonNull(endpoint.find(key(), 0)).target();
        if (envelope instanceof ControlAsk.Pending pending) {
            pending.request.apply(target, pending);
            return true;
        }
        return target.deliver(envelope, maxWaitNanos, context);
    }

    /** Gives up an envelope that no handler has seen. The text completes a sentence that starts with the path. */
    final void reject(Envelope envelope, DeadLetter.Reason reason, String why) {
        if (envelope instanceof Ask<?> ask) {
            ask.abort(new Ask.Failed(
                    reason == DeadLetter.Reason.STOPPED
                            ? AskException.Reason.STOPPED
                            : reason == DeadLetter.Reason.MAILBOX_FULL
                                    ? AskException.Reason.MAILBOX_FULL
                                    : AskException.Reason.UNREACHABLE,
                    false,
                    path() + " " + why,
                    null));
        }
        giveUp(envelope, reason, new IllegalStateException(path() + " " + why));
    }

    /** Settles an envelope that will not be delivered. The runtime's own requests are no dead letters. */
    protected void giveUp(Envelope envelope, DeadLetter.Reason reason, @Nullable Throwable cause) {
        if (envelope instanceof ControlAsk.Pending pending) {
            pending.abort(ControlAsk.lost(this, reason, cause));
        } else {
            envelope.discard(this, reason, cause);
        }
    }
}
