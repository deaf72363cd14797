package dev.troupe.durable.delivery;

import static java.util.Objects.requireNonNull;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.dedup.IdLookup;
import dev.troupe.durable.turn.Effects;
import org.jspecify.annotations.Nullable;

/**
 * Every envelope in a durable actor's mailbox. Opening it loads the entity and lets earlier stored mail go first, so the
 * core sees a turn only when the user's handler runs. Its owner is whoever queues it, and then the entity's turn.
 */
public abstract class EntityEnvelope extends Envelope {
    /** As a horizon: no stored mail need go first. */
    public static final long NO_HORIZON = -1;

    /** Stored mail up to this commit was sent before this envelope, and mail from later commits was not. */
    protected long horizon;

    /** The message's id, if it must take effect once. */
    protected @Nullable IdLookup id;

    /** What holds the asks in the message. */
    protected @Nullable AskHolder asks;

    private @Nullable Runnable whenOpened;

    /** Creates an envelope. */
    protected EntityEnvelope(@Nullable Object message, @Nullable Trace trace, long horizon) {
        super(message, trace);
        this.horizon = horizon;
    }

    @Override
    public final @Nullable Object open() {
        try {
            return requireNonNull(receiver().attachment(Recipient.class)).open(this);
        } finally {
            opened();
        }
    }

    @Override
    public final void discard(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        opened();
        dropped(target, reason, cause);
    }

    /** Runs an action once, when this has first been opened or dropped. */
    public final void whenOpened(Runnable action) {
        whenOpened = action;
    }

    private void opened() {
        Runnable action = whenOpened;
        if (action != null) {
            whenOpened = null;
            action.run();
        }
    }

    /** Returns the last commit whose mail goes ahead of this, or {@link #NO_HORIZON}. */
    public final long horizon() {
        return horizon;
    }

    /** Returns the message's id, if it must take effect once. */
    public final @Nullable IdLookup id() {
        return id;
    }

    /** Returns what holds the asks in the message, if it has any. */
    public final @Nullable AskHolder asks() {
        return asks;
    }

    /** Returns the ask that the message stands for. */
    public final @Nullable Ask<?> ask() {
        return asks instanceof Ask<?> ask
                ? ask
                : asks == null || asks.asks().isEmpty() ? null : asks.asks().getLast();
    }

    /** Returns the message's id, if it has one that outlives this envelope. */
    public @Nullable String messageId() {
        return id == null ? null : id.messageId();
    }

    /** Returns whether a caller waits for this envelope itself, and so for the mail ahead of it. */
    public boolean isAwaited() {
        return false;
    }

    /** Returns whether its caller has given up, so that nothing need be loaded for it. */
    public boolean isAbandoned() {
        return false;
    }

    /** Returns whether opening this makes an instance of the entity, if there is none. */
    public boolean needsInstance() {
        return true;
    }

    /** Returns whether this starts an entity that has nothing in the store. A late wake-up must not revive a deleted one. */
    public boolean startsEmptyEntity() {
        return false;
    }

    /** Runs first, each time that this is opened. Returns false if there is nothing more to do. */
    public boolean enter(Recipient entity) {
        return true;
    }

    /** Runs once the entity is loaded and its earlier mail is handled. Returns the message for the handler, or null. */
    public abstract @Nullable Object arrive(Recipient entity);

    /** Adds what marks this as done to the turn that handles it. */
    public void finish(Recipient entity, Effects effects) {}

    /** The handler has thrown. Returns how long the entity waits before it goes on, in nanoseconds. */
    public long crashed(Recipient entity, Throwable cause) {
        return 0;
    }

    /** The entity cannot be loaded. */
    public void refuse(Recipient entity, Throwable cause) {
        discard(receiver(), DeadLetter.Reason.STOPPED, cause);
    }

    /** Settles this without a turn. */
    protected abstract void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause);
}
