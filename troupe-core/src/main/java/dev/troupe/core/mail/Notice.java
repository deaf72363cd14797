package dev.troupe.core.mail;

import org.jspecify.annotations.Nullable;

/**
 * The envelope of a timer, a pipe or a watch. It becomes a message only in the receiver's turn, and only if it is still
 * wanted then. Before that it is no message, so dropping it makes no dead letter.
 */
public abstract class Notice extends Envelope {
    private boolean arrived; // the receiver's turns only

    /** Creates a notice in a trace, or one that starts a trace. */
    protected Notice(@Nullable Trace trace) {
        super(null, trace);
    }

    /** Returns the message, or null if it was cancelled. Runs once, in the receiver's turn. */
    protected abstract @Nullable Object arrive();

    /** Queues this, whether or not there is room (G5). */
    public final void post(Mailbox<?> receiver) {
        receiver.deliver(this, Target.NEVER_FULL, Turn.current());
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
