package dev.troupe.inspector.watch;

import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/**
 * One message's time in a mailbox, or in a turn.
 *
 * @param envelopeId the same for both times of one message
 * @param messageType null in a hook
 * @param message null unless contents may be shown
 * @param endNanos by {@link System#nanoTime}
 * @param weight how many messages it stands for
 */
public record Sample(
        LocalActor<?> actor,
        int envelopeId,
        @Nullable Class<?> messageType,
        @Nullable MessageText message,
        @Nullable Trace trace,
        long endNanos,
        long nanos,
        int weight) {

    static Sample of(Envelope envelope, @Nullable Trace trace, long nanos, int weight, boolean contents) {
        Object message = envelope.hasMessage() ? envelope.payload() : null;
        return new Sample(
                envelope.receiver(),
                System.identityHashCode(envelope),
                message == null ? null : message.getClass(),
                contents && message != null ? new MessageText(message) : null,
                trace,
                System.nanoTime(),
                nanos,
                weight);
    }

    /** Returns when the time began. */
    public long startNanos() {
        return endNanos - nanos;
    }
}
