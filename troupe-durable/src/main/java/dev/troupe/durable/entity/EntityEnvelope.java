package dev.troupe.durable.entity;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.store.MessageIds;
import org.jspecify.annotations.Nullable;

/**
 * Every envelope in a durable actor's mailbox. Opening it loads the entity and lets earlier stored mail go first, so the
 * core sees a turn only when the user's handler runs.
 */
abstract class EntityEnvelope extends Envelope {
    /** As a horizon: no stored mail need go first. */
    static final long NO_HORIZON = -1;

    /** Stored mail up to this commit was sent before this, and mail from later commits was not. See {@link Inbox}. */
    long horizon;

    /** The message's id, if it must take effect once. */
    MessageIds.@Nullable Key key;

    /** Whether the store has no row for that id, not even an expired one. */
    boolean keyIsNew;

    /** What holds the asks in the message. */
    @Nullable
    AskHolder asks;

    /** The host that counts this among the visits that are starting an entity. */
    @Nullable
    EntityHost starting;

    /** For an undo's message that has arrived, the id with its mark, which {@link #key} may have lost. */
    MessageIds.@Nullable Key markedKey;

    // Guarded by this.
    private Deduplicator.@Nullable Lookup lookup;
    private MessageIds.@Nullable Key lookedUp;

    EntityEnvelope(@Nullable Object message, @Nullable Trace trace, long horizon) {
        super(message, trace);
        this.horizon = horizon;
    }

    @Override
    public final @Nullable Object open() {
        try {
            return Entity.of(receiver()).open(this);
        } finally {
            started();
        }
    }

    @Override
    public final void discard(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        started();
        dropped(target, reason, cause);
    }

    private void started() {
        if (starting != null) {
            starting.started();
            starting = null;
        }
    }

    /** Runs first, each time that this is opened. Returns false if there is nothing more to do. */
    boolean enter(Entity entity) {
        return true;
    }

    /** Runs once the entity is loaded and has caught up. Returns the message for its handler, or null. */
    abstract @Nullable Object arrive(Entity entity);

    /** Returns the turn in which the handler gets this. */
    DurableTurn turn(Entity entity, ThreadContext thread) {
        return new DurableTurn(entity, this, thread);
    }

    /** Adds what marks this as done to the turn that handles it. */
    void finish(Entity entity, Effects effects) {}

    /** The handler has thrown. Returns how long the entity waits before it goes on. */
    long crashed(Entity entity, Throwable cause) {
        return 0;
    }

    /** The entity cannot be loaded. */
    void refuse(Entity entity, Throwable cause) {
        discard(receiver(), DeadLetter.Reason.STOPPED, cause);
    }

    /** Settles this without a turn. */
    abstract void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause);

    /** Returns the message's id, if it has one that outlives this envelope. */
    @Nullable
    String messageId() {
        return key == null ? null : key.messageId();
    }

    /** Returns the ask that the message stands for. */
    final @Nullable Ask<?> ask() {
        return asks instanceof Ask<?> ask
                ? ask
                : asks == null || asks.asks().isEmpty() ? null : asks.asks().getLast();
    }

    /** Begins to look up the id, unless that has begun. It may only begin once this is in the entity's mailbox. */
    final synchronized Deduplicator.Lookup lookup(DurableRuntime node, MessageIds.Key id) {
        if (lookup == null || !id.equals(lookedUp)) {
            lookup = Deduplicator.Lookup.begin(node, id);
            lookedUp = id;
        }
        return lookup;
    }
}
