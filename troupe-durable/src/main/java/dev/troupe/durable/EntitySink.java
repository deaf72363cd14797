package dev.troupe.durable;

import dev.troupe.Feed;
import java.util.function.Function;

/**
 * Passes a live source, such as a Kafka topic or a file, to the entities of one type. It stores messages in batches,
 * and makes its caller wait while the handlers are behind. One thread uses it at a time. It never joins a transaction.
 *
 * <!-- given: record Reading(double value) {} record Line(String sensor, long offset, double value) {} DurableEntities<Reading> sensors; List<Line> lines -->
 * {@snippet :
 * try (EntitySink<Reading> sink = sensors.sink()) {
 *     for (Line line : lines) {
 *         sink.send(line.sensor(), "line-" + line.offset(), new Reading(line.value()));
 *     }
 *     sink.flush();   // now the source's offset may be committed
 * }
 * }
 *
 * @param <T> the messages
 */
public interface EntitySink<T> extends AutoCloseable {
    /**
     * Adds a message. It is stored at once if the sink is idle, and otherwise with the next batch. Messages to one
     * entity keep their order, and the calling thread's later tells and asks follow them. This blocks while too many earlier ones are unhandled, for as long as that takes.
     *
     * @param id the entity's
     * @param messageId makes the message take effect once (<a href="{@docRoot}/index.html#D4">D4</a>), so that the
     *     source may be replayed after a crash
     * @throws IllegalArgumentException if an id or the message cannot be stored; the sink can still be used
     * @throws StoreException if a batch has failed, the store has closed or the thread is interrupted. The messages
     *     that are stored are the first ones. Replay the source into a new sink.
     * @throws IllegalStateException if the sink is closed, or in a durable turn
     */
    void send(String id, String messageId, T message);

    /**
     * Blocks until every message so far is stored. It does not wait for the handlers.
     *
     * @throws StoreException as {@link #send} does
     */
    void flush();

    /**
     * Returns a subscriber that sends each item of one stream to this sink, and flushes at its end. Use the sink in no
     * other way meanwhile.
     *
     * @param id gives an item's entity
     * @param messageId gives an item's message id
     * @param message gives an item's message
     */
    <S> Feed<S> subscriber(
            Function<? super S, String> id,
            Function<? super S, String> messageId,
            Function<? super S, ? extends T> message);

    /** Flushes, and refuses further messages. */
    @Override
    void close();
}
