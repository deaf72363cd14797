package dev.troupe.durable.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.NewerReleaseException;
import dev.troupe.durable.dedup.IdLookup;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.store.DeadLetterTable;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message whose row is in the store: mail or a timer. It is tried again after a crash, and then given up (D5). */
public abstract class StoredEnvelope extends EntityEnvelope {
    private static final int REASON_LENGTH = 2000;

    /** The message of an envelope whose row does not decode. Dead letters show this class. */
    record UndecodableMessage() {}

    private @Nullable StoredMessage stored;
    private byte @Nullable [] damaged; // the row, if even its header cannot be read
    private @Nullable Throwable givenUpFor;
    private int attempts;

    /** Creates the envelope of a message that this node has just stored. */
    StoredEnvelope(OutgoingMessage message, long horizon) {
        super(message.message(), message.stored().trace(), horizon);
        stored = message.stored();
        id = message.key() == null ? null : new IdLookup(message.key());
    }

    /** Creates the envelope of a row. */
    StoredEnvelope(Recipient entity, byte[] data) {
        super(null, null, NO_HORIZON);
        try {
            stored = StoredMessage.of(data);
            setTrace(stored.trace());
            Codec<Object> codec = entity.delivery().type().codecs().messages();
            setMessage(requireNonNull(
                    codec.decode(stored.message(), entity.delivery().node().references())));
            if (stored.messageId() != null) {
                id = new IdLookup(MessageIds.Key.of(entity.address(), codec, message(), stored.messageId()));
            }
        } catch (IllegalArgumentException e) {
            damaged = stored == null ? data : null;
            setMessage(new UndecodableMessage());
            givenUpFor = e;
        }
    }

    /** Returns whether a newer release wrote the row, so that it must wait for one (C5). */
    final boolean needsNewerRelease() {
        return attempts == 0 && NewerReleaseException.isCauseOf(givenUpFor);
    }

    /** Returns why the row cannot be read. */
    final Throwable unreadable() {
        return requireNonNull(givenUpFor);
    }

    /** Returns a name that is unique to the row. */
    public abstract String rowName();

    /** Returns the commit that stored the row. */
    public abstract long storedBy();

    /** Returns whether the row is still as it was read. */
    abstract boolean isCurrent(Recipient entity);

    /** Begins its turn, and returns false if an operator has discarded it. */
    boolean take(Recipient entity) {
        return true;
    }

    @Override
    public final String messageId() {
        return id != null
                ? id.messageId()
                : stored != null && stored.messageId() != null ? stored.messageId() : rowName();
    }

    @Override
    public final @Nullable Object arrive(Recipient entity) {
        if (!isCurrent(entity)) {
            return null;
        }
        horizon = NO_HORIZON; // it keeps its place through the retries
        if (!take(entity)) {
            drop(entity);
            return null;
        } else if (needsNewerRelease()) {
            entity.waitForNewerRelease(this, unreadable());
            return null;
        } else if (givenUpFor != null) {
            giveUp(entity, givenUpFor);
            return null;
        }
        takeAsks();
        return message();
    }

    private void drop(Recipient entity) {
        Effects effects = entity.newEffects();
        finish(entity, effects);
        entity.submit(effects);
        takeAsks();
        if (asks != null) {
            asks.asks()
                    .forEach(ask -> ask.abort(
                            AskException.Reason.STOPPED, "An operator discarded the request to " + receiver(), null));
        }
    }

    /** Becomes the holder of the asks in the message. */
    public final void takeAsks() {
        if (Envelope.of(message(), traceIfAny(), null) instanceof AskHolder holder) {
            receiver().adopt(holder);
            asks = holder.open() != null ? holder : null;
        }
    }

    @Override
    public final long crashed(Recipient entity, Throwable cause) {
        entity.inbox().putBack();
        boolean draining = entity.isHandingOver()
                && entity.delivery().shards().serves(entity.address().shard());
        if (entity.isWindingUp() && !draining) { // the crash may be the shutdown's own interrupt
            entity.leaveStored();
            return entity.backoff(1); // an ask behind it has it read again
        }
        entity.pushFront(List.of(this));
        if (++attempts >= entity.delivery().type().settings().attempts) {
            givenUpFor = cause;
            return 0;
        }
        return entity.backoff(attempts);
    }

    /** Returns the change that keeps this as a stored dead letter. Its id goes with it, so it takes effect at most once. */
    public final Changes.Change asDeadLetter(Recipient entity, String reason) {
        NodeContext node = entity.delivery().node();
        byte[] data = stored == null
                ? requireNonNull(damaged)
                : new StoredMessage(
                                trace(node.mailContext()),
                                requireNonNullElse(stored.messageId(), rowName()),
                                stored.message())
                        .data();
        return DeadLetterTable.add(
                entity.address(),
                reason.substring(0, Math.min(reason.length(), REASON_LENGTH)),
                node.nowMillis(),
                data);
    }

    /** Adds what deletes the row for good. */
    void remove(Recipient entity, Effects effects) {
        finish(entity, effects);
    }

    /** Gives up a message that keeps killing the process. A periodic timer ends, since its next tick would do the same. */
    public final void setAside(Recipient entity) {
        Effects effects = entity.newEffects();
        remove(entity, effects);
        giveUp(entity, new IllegalStateException(CrashGuard.REASON), effects);
    }

    /** Replaces the row by a stored dead letter. */
    public final void giveUp(Recipient entity, Throwable cause) {
        Effects effects = entity.newEffects();
        finish(entity, effects);
        giveUp(entity, cause, effects);
    }

    private void giveUp(Recipient entity, Throwable cause, Effects effects) {
        effects.add(asDeadLetter(entity, FailureText.of(cause)));
        effects.output(() -> {
            new Envelope(message(), traceIfAny())
                    .discard(
                            receiver(),
                            attempts > 0 ? DeadLetter.Reason.CRASHED : DeadLetter.Reason.UNREACHABLE,
                            cause);
            if (asks != null) {
                asks.asks()
                        .forEach(ask ->
                                ask.abort(AskException.Reason.CRASHED, receiver() + " gave up the request", cause));
            }
        });
        entity.submit(effects);
    }

    @Override
    protected void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        // It is still in the store.
    }
}
