package dev.troupe.durable.spi;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the store holds for one entity type, for an operator. No method wakes an entity, and each reads a bounded
 * range of an index. All block on the store, and throw {@link dev.troupe.durable.StoreException} if it does not answer.
 * Where a method takes an entity's id as a filter, the empty string stands for all entities.
 */
public interface TypeInspection {
    /**
     * A stored message or dead letter, without its content.
     *
     * @param id rises in the order of storing
     */
    record MessageKey(String entity, long id) {}

    /**
     * What the store has of one entity.
     *
     * @param events the number of its last event
     * @param firstTimerMillis when its earliest timer is due, or 0 if it has none
     */
    record StoredEntity(long events, boolean hasMail, long firstTimerMillis) {}

    /**
     * A stored message that waits to be handled.
     *
     * @param message null if this release cannot decode it
     * @param traceId empty if the record is damaged
     */
    record PendingMessage(@Nullable Object message, String traceId) {}

    /** Counts the stored messages that wait, up to a limit. */
    long countMail(String entity, long atMost);

    /** Lists the stored messages that wait, by entity and then in order. The first page is after {@code ("", 0)}. */
    List<MessageKey> mail(String entity, MessageKey after, int limit);

    /** Returns a stored message, or null if it has been handled. */
    @Nullable
    PendingMessage message(MessageKey key);

    /** Returns the entities with the most stored messages, fullest first, among the first so many messages by entity. */
    List<Map.Entry<String, Long>> fullest(long amongMessages, int limit);

    /** Counts the stored dead letters, up to a limit. */
    long countDeadLetters(String entity, long atMost);

    /** Lists the stored dead letters after an id, oldest first. */
    List<MessageKey> deadLetters(String entity, long after, int limit);

    /** Returns what the store has of an entity, or null if it has nothing. */
    @Nullable
    StoredEntity find(String entity);

    /**
     * Rebuilds an entity's committed state on the calling thread, which runs its {@code apply}.
     *
     * @return null if that would read more than this many bytes
     */
    @Nullable
    Object state(String entity, long atMostBytes);
}
