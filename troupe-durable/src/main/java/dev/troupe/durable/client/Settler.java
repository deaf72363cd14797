package dev.troupe.durable.client;

import static java.util.Objects.requireNonNull;

import dev.troupe.Reply;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.reference.EndedReply;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.Settlement;
import dev.troupe.durable.store.StoredReply;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks an entity to settle one message id, and reads its answer. See {@link Settlement}. */
public record Settler(EntityPid<Object> entity, String messageId, Settlement.Asker asker) {
    /** Settles an ask. */
    @SuppressWarnings({"unchecked", "NullAway"}) // the codec is that of the request's own reply
    public <T, R extends @Nullable Object> Settlement<R> ofAsk(Function<Reply<R>, T> request) {
        var unused = (Reply<R>) new EndedReply();
        Object message = requireNonNull(request.apply(unused), "The request function returned null");
        ControlMessage.Settled settled = settle(message);
        Codec<Object> answers = entity.codec().answers(message, unused);
        if (!settled.tookEffect()) {
            return new Settlement.NoEffect<>();
        } else if (settled.reply() == null || answers == null) {
            return new Settlement.NoResult<>(
                    "The message has taken effect at " + entity.path() + ", but it has not been answered");
        }
        StoredReply reply = StoredReply.of(settled.reply());
        return reply.refused()
                ? new Settlement.NoResult<>("The message has taken effect at " + entity.path()
                        + ", which then refused it: " + reply.cause())
                : new Settlement.Answered<>((R) answers.decode(reply.content(), entity.node.references()));
    }

    /** Settles a tell. */
    public Settlement<@Nullable Void> ofTell(Object message) {
        return settle(message).tookEffect()
                ? new Settlement.Answered<@Nullable Void>(null)
                : new Settlement.NoEffect<@Nullable Void>();
    }

    private ControlMessage.Settled settle(Object message) {
        String record = entity.codec().nameOf(message);
        return asker.ask(entity.withoutId(), reply -> new ControlMessage.Settle(record, messageId, reply));
    }
}
