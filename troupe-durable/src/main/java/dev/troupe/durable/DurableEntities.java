package dev.troupe.durable;

import dev.troupe.Entities;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The durable actors of one type: their addresses, and what the store knows of them.
 *
 * <!-- given: record Report(String status) {} Durable durable; EntityType<Report> type; -->
 * {@snippet :
 * DurableEntities<Report> devices = durable.entities(type);
 * devices.get("boiler").tell(new Report("hot"));
 * for (String id : devices.find("status", "retired", "", 100)) {
 *     devices.delete(id);
 * }
 * }
 *
 * <p>All methods but {@link #get} block on the store, and throw {@link StoreException} if it
 * refuses or does not answer within the system's ask timeout. They may not be called in a durable turn.
 *
 * @param <T> the messages
 */
public interface DurableEntities<T> extends Entities<T> {
    /**
     * Returns an entity's address. It does no I/O.
     *
     * @param id 1 to 255 characters of any Unicode text
     * @throws IllegalArgumentException if it is empty, too long or holds half of a surrogate pair
     */
    @Override
    DurablePid<T> get(String id);

    /**
     * Stores many messages, each with its entity's id, in few commits and bounded memory. Like a tell, it waits out an
     * outage. If it throws, the messages that are stored are the first ones, and the exception counts them.
     *
     * @throws IllegalArgumentException at the first id or message that cannot be stored
     */
    void tellAll(Iterable<? extends Map.Entry<String, ? extends T>> messages);

    /** Like {@link #sink(int)}, with room for 10,000 unhandled messages. */
    default EntitySink<T> sink() {
        return sink(10_000);
    }

    /**
     * Returns a new sink for a live source. It does no I/O.
     *
     * @param maxUnhandled the sink's caller waits while this many of its messages, or 32 MiB of them, are not yet
     *     handled
     * @throws IllegalArgumentException if that is less than 1
     */
    EntitySink<T> sink(int maxUnhandled);

    /**
     * Deletes an entity with all of its rows, after the mail that it has now
     * (<a href="{@docRoot}/index.html#D13">D13</a>). One that cannot be loaded
     * (<a href="{@docRoot}/index.html#D6">D6</a>) loses that mail too. A later message starts the entity afresh.
     *
     * @throws dev.troupe.AskException as an ask does; calling it again is safe
     */
    void delete(String id);

    /**
     * Returns the ids of entities that have events, in the order of their code points.
     *
     * @param after the last id of the previous page, or the empty string
     */
    List<String> ids(String after, int limit);

    /**
     * Returns the ids of the entities that have a key in an index, in the order of their code points. It sees every
     * turn whose reply has left (<a href="{@docRoot}/index.html#D12">D12</a>), and wakes no entity.
     *
     * @param afterId the last id of the previous page, or the empty string
     * @throws IndexIncompleteException if the index may lack entities
     * @throws IllegalArgumentException if there is no such index
     */
    List<String> find(String index, String key, String afterId, int limit);

    /**
     * Like {@link #find}, for a range of keys. The entries are in the order of their keys, and then of their ids.
     *
     * @param after the last entry of the previous page, or the lowest key with the empty string as its id
     * @param beforeKey the first key that is left out
     */
    List<IndexEntry> findRange(String index, IndexEntry after, String beforeKey, int limit);

    /** Counts what {@link #find} would return. It takes time in proportion to the count. */
    long count(String index, String key);

    /** Counts the entities whose key is at least {@code fromKey} and less than {@code beforeKey}. */
    long countRange(String index, String fromKey, String beforeKey);

    /**
     * Blocks until an index is complete.
     *
     * @return false at the timeout
     */
    boolean awaitIndex(String index, Duration timeout);

    /**
     * Deletes an index that is no longer wanted, with its entries. It blocks until they are gone.
     *
     * @return false if there is no such index
     * @throws IllegalStateException if a running node declares it
     */
    boolean dropIndex(String index);

    /**
     * Returns an entity's committed events, oldest first, without waking it. A state actor has one: its latest state.
     *
     * @param events the type's event class
     * @param after the {@link Recorded#seq} of the last event of the previous page, or 0
     * @throws StoreException also if one of them is missing or cannot be read
     *     (<a href="{@docRoot}/index.html#D6">D6</a>)
     */
    <E> List<Recorded<E>> history(String id, Class<E> events, long after, int limit);

    /**
     * Returns an entity's committed events, and then each new one as it is committed, on any node and without waking
     * the entity. The entity need not exist yet. The follower ends when the entity is deleted.
     *
     * @param events the type's event class
     * @param after the {@link Recorded#seq} of the last event that the caller has, or 0. If the entity has fewer
     *     events, the follower ends at once.
     */
    <E> Follower<Recorded<E>> follow(String id, Class<E> events, long after);

    /**
     * Returns the stored messages that were given up (<a href="{@docRoot}/index.html#D5">D5</a>), oldest first.
     *
     * @param after the {@link StoredDeadLetter#id} of the last one of the previous page, or 0
     */
    List<StoredDeadLetter<T>> deadLetters(long after, int limit);

    /**
     * Turns a dead letter into mail again. Returns false if there is none with that id. It takes effect at most once.
     */
    boolean redeliver(long deadLetterId);

    /** Deletes a dead letter. Returns false if there is none with that id. */
    boolean discard(long deadLetterId);
}
