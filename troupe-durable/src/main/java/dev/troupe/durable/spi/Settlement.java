package dev.troupe.durable.spi;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What became of a message with an id, decided for good by its receiver.
 *
 * @param <R> the answer
 */
public sealed interface Settlement<R extends @Nullable Object> {
    /** It took effect, with this answer. A tell's answer is null. */
    record Answered<R extends @Nullable Object>(R answer) implements Settlement<R> {}

    /** It took effect, but was refused or has not been answered. The reason says which. */
    record NoResult<R extends @Nullable Object>(String reason) implements Settlement<R> {}

    /** It had no effect, and its id is refused from now on. */
    record NoEffect<R extends @Nullable Object>() implements Settlement<R> {}

    /** Makes an ask that is safe to repeat, for example again and again through a failover. */
    @FunctionalInterface
    interface Asker {
        /** Asks an entity, and blocks for the answer. */
        ControlMessage.Settled ask(Pid<Object> entity, Function<Reply<ControlMessage.Settled>, Object> request);
    }

    /** Settles an ask. The function is called only to learn the message's record; that message is not sent. */
    static <T, R extends @Nullable Object> Settlement<R> ofAsk(
            DurablePid<T> entity, String messageId, Function<Reply<R>, T> request, Asker asker) {
        return SpiProvider.get().<T, R>settleAsk(entity, messageId, request, asker);
    }

    /** Settles a tell. */
    static <T> Settlement<@Nullable Void> ofTell(DurablePid<T> entity, String messageId, T message, Asker asker) {
        return SpiProvider.get().settleTell(entity, messageId, message, asker);
    }
}
