package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.dedup.IdLookup;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.delivery.FailureText;
import dev.troupe.durable.delivery.Recipient;
import dev.troupe.durable.recovery.CorruptRecordException;
import dev.troupe.durable.recovery.LoadedState;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.Placement;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An ask, which is never stored. Its message is for the handler, or is a {@link ControlMessage}. */
public final class AskEnvelope extends EntityEnvelope {
    private final AskHolder request;
    private final Predicate<Envelope> handBack;
    private boolean seen;

    /**
     * Wraps an ask that has reached its entity's node.
     *
     * @param handBack see {@link Placement#handBack}
     */
    public AskEnvelope(AskHolder request, @Nullable IdLookup id, long horizon, Predicate<Envelope> handBack) {
        super(request.payload(), request.traceIfAny(), horizon);
        this.request = request;
        this.id = id;
        this.handBack = handBack;
        asks = request;
    }

    @Override
    public boolean isAwaited() {
        return true;
    }

    @Override
    public boolean isAbandoned() {
        Ask.Failed failure = request instanceof Ask<?> ask ? ask.failure() : null;
        return failure != null && !failure.mayHaveRun();
    }

    @Override
    public boolean needsInstance() {
        return !(message() instanceof ControlMessage.Reindex || message() instanceof ControlMessage.Settle);
    }

    @Override
    public boolean startsEmptyEntity() {
        return !(message() instanceof ControlMessage);
    }

    @Override
    public boolean enter(Recipient entity) {
        return !isAbandoned() || markSeen(); // which then makes the dead letter
    }

    @Override
    public @Nullable Object arrive(Recipient recipient) {
        if (!markSeen()) {
            return null;
        }
        if (!(message() instanceof ControlMessage control)) {
            return message();
        }
        Entity entity = Entity.of(receiver());
        switch (control) {
            case ControlMessage.Erase(var reply) -> erase(entity, reply);
            case ControlMessage.Reindex(var reply) -> reindex(entity, reply);
            case ControlMessage.DiscardMail _ -> throw new IllegalStateException("The entity's host answers this");
            case ControlMessage.Settle(String record, String messageId, var reply) ->
                entity.runTurn(
                        DurableTurn.of(entity, this),
                        turn -> reply.send(
                                entity.deduplicator().settle(record, messageId, entity.generation(), turn.effects)));
        }
        return null;
    }

    /** A live entity's keys are current, and the load before this has written those of any other. */
    private void reindex(Entity entity, Reply<@Nullable Void> reply) {
        boolean live = entity.loaded() != null;
        entity.runTurn(DurableTurn.of(entity, this), turn -> {
            reply.send(null);
            if (!live) {
                turn.passivate();
            }
        });
    }

    private void erase(Entity entity, Reply<@Nullable Void> reply) {
        LoadedState state = entity.loaded();
        entity.runTurn(DurableTurn.of(entity, this), turn -> {
            if (state != null) {
                state.behavior().beforeDelete(turn, turn);
            }
            turn.delete();
            reply.send(null);
        });
    }

    /** Returns false if the asker has been told that no handler will see the request. */
    private boolean markSeen() {
        seen = true;
        receiver().adopt(request);
        return request.open() != null;
    }

    /** Notes that the request has arrived and no handler got it after all, so that it may still be handed back. */
    void markUnhandled() {
        seen = false;
    }

    @Override
    public void refuse(Recipient recipient, Throwable cause) {
        Entity entity = Entity.of(receiver());
        if (isHandedBack()) {
            return;
        } else if (message() instanceof ControlMessage.Erase(var reply) && Deletion.isPossible(entity)) {
            if (markSeen()) {
                erase(entity, reply);
            }
            return;
        }
        Ask<?> ask = ask();
        if (ask != null) {
            boolean storeFailed = cause instanceof StoreException && !(cause instanceof CorruptRecordException);
            ask.abort(
                    storeFailed ? AskException.Reason.UNREACHABLE : AskException.Reason.STOPPED,
                    entity.address().path() + " cannot be loaded: " + FailureText.of(cause),
                    cause);
        }
        super.refuse(entity, cause);
    }

    @Override
    protected void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        request.setTrace(trace(target.mailContext()));
        if (reason != DeadLetter.Reason.STOPPED || !isHandedBack()) {
            request.discard(target, reason, cause);
        }
    }

    private boolean isHandedBack() {
        return !seen && request instanceof Ask<?> ask && !ask.isDone() && handBack.test(request);
    }
}
