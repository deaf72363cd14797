package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.StoreException;
import org.jspecify.annotations.Nullable;

/** An ask. It is never stored. */
final class AskEnvelope extends EntityEnvelope {
    private final AskHolder request;

    AskEnvelope(AskHolder request, long horizon) {
        super(request.payload(), request.traceIfAny(), horizon);
        this.request = request;
        asks = request;
    }

    @Override
    @Nullable
    Object arrive(Entity entity) {
        if (!see()) {
            return null;
        } else if (message() instanceof Placement.Erase(var reply)) {
            erase(entity, reply);
            return null;
        }
        return key != null && entity.claims().isRepeat(this, key) ? null : message();
    }

    private void erase(Entity entity, Reply<@Nullable Void> reply) {
        entity.runTurn(this, turn -> {
            turn.delete();
            reply.send(null);
        });
    }

    private boolean see() {
        receiver().adopt(request);
        return request.open() != null;
    }

    @Override
    void refuse(Entity entity, Throwable cause) {
        if (message() instanceof Placement.Erase(var reply) && Deletion.isPossible(entity)) {
            if (see()) {
                erase(entity, reply);
            }
            return;
        }
        Ask<?> ask = ask();
        if (ask != null) {
            boolean storeFailed = cause instanceof StoreException && !(cause instanceof CorruptRecordException);
            ask.abort(
                    storeFailed ? AskException.Reason.UNREACHABLE : AskException.Reason.STOPPED,
                    entity.address.path() + " cannot be loaded: " + Entity.describe(cause),
                    cause);
        }
        super.refuse(entity, cause);
    }

    @Override
    void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        request.setTrace(trace(target.mailContext()));
        request.discard(target, reason, cause);
    }
}
