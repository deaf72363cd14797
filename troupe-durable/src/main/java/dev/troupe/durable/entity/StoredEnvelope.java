package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.store.DeadLetterTable;
import dev.troupe.durable.store.StoredMessage;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message whose row is in the store: mail or a timer. It is tried again after a crash, and then given up (D5). */
abstract class StoredEnvelope extends EntityEnvelope {
    private static final int REASON_LENGTH = 2000;

    private @Nullable StoredMessage letter;
    private byte @Nullable [] damaged; // the row, if it is not even a letter
    private @Nullable Throwable hopeless; // why it is given up
    private int attempts;

    /** Creates the visit of a message that this node has just stored. */
    StoredEnvelope(OutgoingMessage send, long horizon) {
        super(send.message(), send.letter().trace(), horizon);
        letter = send.letter();
        key = send.key();
    }

    /** Creates the visit of a row. */
    StoredEnvelope(Entity entity, byte[] data) {
        super(null, null, NO_HORIZON);
        try {
            letter = StoredMessage.of(data);
            setTrace(letter.trace());
            Codec<Object> codec = entity.host.definition().codecs().messages();
            setMessage(Objects.requireNonNull(codec.decode(letter.message(), entity.node.references())));
            if (letter.messageId() != null) {
                key = OutgoingMessage.keyOf(entity.address, codec, message(), letter.messageId());
            }
        } catch (IllegalArgumentException e) {
            damaged = letter == null ? data : null;
            setMessage("a stored message that cannot be decoded");
            hopeless = e;
        }
    }

    /** Returns an id that is unique to the row. */
    abstract String rowId();

    /** Returns whether the row is still as it was read. */
    abstract boolean isCurrent(Entity entity);

    @Override
    final String messageId() {
        return letter != null && letter.messageId() != null ? letter.messageId() : rowId();
    }

    @Override
    final @Nullable Object arrive(Entity entity) {
        if (!isCurrent(entity)) {
            return null;
        }
        horizon = NO_HORIZON; // it keeps its place through the retries
        if (hopeless != null) {
            giveUp(entity, hopeless);
            return null;
        }
        takeAsks();
        return key != null && entity.claims().isRepeat(this, key) ? null : message();
    }

    /** Becomes the holder of the asks in the message. */
    final void takeAsks() {
        if (Envelope.of(message(), traceIfAny(), null) instanceof AskHolder askHolder) {
            receiver().adopt(askHolder);
            asks = askHolder.open() != null ? askHolder : null;
        }
    }

    @Override
    final long crashed(Entity entity, Throwable cause) {
        if (entity.isWindingUp()) { // the crash may be the shutdown's own interrupt
            entity.leaveStored();
            return 0;
        }
        entity.pushFront(List.of(this));
        if (++attempts >= entity.host.definition().tuning().attempts) {
            hopeless = cause;
            return 0;
        }
        return entity.backoff(attempts);
    }

    /** Stores this as a dead letter. Its id goes with it, so that it takes effect once however often it is redelivered. */
    final void giveUp(Entity entity, Throwable cause) {
        byte[] data = letter == null
                ? Objects.requireNonNull(damaged)
                : new StoredMessage(trace(entity.node.mailContext()), messageId(), letter.message()).data();
        String reason = Entity.describe(cause);
        Effects effects = entity.newEffects();
        finish(entity, effects);
        effects.add(DeadLetterTable.add(
                entity.address,
                reason.substring(0, Math.min(reason.length(), REASON_LENGTH)),
                entity.node.nowMillis(),
                data));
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
    void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        // It is still in the store.
    }
}
