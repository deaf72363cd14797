package dev.troupe.durable.spi;

import dev.troupe.Reply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An ask that the runtime answers for an entity, behind its stored mail unless it says otherwise. No handler sees it. */
public sealed interface ControlMessage {
    /** Deletes the entity. */
    record Erase(Reply<@Nullable Void> reply) implements ControlMessage {}

    /** Has the entity enter itself into the indexes of its type. */
    record Reindex(Reply<@Nullable Void> reply) implements ControlMessage {}

    /**
     * Deletes stored messages at once, whatever the entity is doing. The answer counts those that no handler has had. A
     * message whose turn is running stays.
     */
    record DiscardMail(List<Long> ids, Reply<Integer> reply) implements ControlMessage {}

    /**
     * Finds out whether a message has taken effect. If it has not, its id is refused from then on.
     *
     * @param record the stored name of the message's record
     */
    record Settle(String record, String messageId, Reply<Settled> reply) implements ControlMessage {}

    /**
     * The answer to {@link Settle}.
     *
     * @param reply the stored reply, or null if there is none
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Settled(boolean tookEffect, byte @Nullable [] reply) {}
}
