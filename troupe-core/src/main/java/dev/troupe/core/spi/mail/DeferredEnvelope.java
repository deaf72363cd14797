package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.annotation.Internal;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/**
 * The envelope of a timer, a pipe or a watch. It becomes a message only in the receiver's turn, and only if it is still
 * wanted then. Before that it is no message, so dropping it makes no dead letter.
 */
@Internal
public abstract class DeferredEnvelope extends Envelope {
    private boolean arrived; // the receiver's turns only

    /** Creates an envelope in a trace, or one that starts a trace. */
    protected DeferredEnvelope(@Nullable Trace trace) {
        super(null, trace);
    }

    /** Returns the message, or null if it was cancelled. Runs once, in the receiver's turn. */
    protected abstract @Nullable Object arrive();

    /** Queues this, whether or not there is room (G5). */
    public final void deliverTo(LocalActor<?> receiver) {
        receiver.deliver(this, Target.NEVER_FULL, ThreadContext.awaitCurrent());
    }

    /** Once it has arrived, the message may carry an ask that the actor holds. That ask fails with it (G4). */
    @Override
    public final void discard(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        if (arrived) {
            var askHolder = new AskHolder(message(), trace(target.mailContext()));
            try {
                askHolder.takeOver(Replies.in(message(), null), receiver);
            } catch (IllegalArgumentException unreadable) {
                // Its asks stay with the actor, like any that it keeps out of sight.
            }
            askHolder.discard(target, reason, cause);
        }
    }

    @Override
    public final @Nullable Object open() {
        if (!arrived) {
            Object message = arrive();
            if (message == null) {
                return null;
            }
            setMessage(message);
            arrived = true;
        }
        return message();
    }
}
