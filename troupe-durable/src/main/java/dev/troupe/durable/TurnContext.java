package dev.troupe.durable;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What every durable actor can do in its turn, whether it stores its state or its events. No method blocks, and all
 * that they do is stored together or not at all (<a href="{@docRoot}/index.html#D1">D1</a>). Outside the turn, all but
 * {@link #id}, {@link #now}, {@link #self} and {@link #entity} throw {@link IllegalStateException}.
 *
 * <p>A value that cannot be encoded, or that is over a size limit, is an {@link IllegalArgumentException}. Timers and
 * pipes share one set of keys, each of 1 to 255 characters.
 *
 * @param <T> the messages
 * @param <S> the state
 */
public interface TurnContext<T, S> {
    /** Returns the entity's id. */
    String id();

    /** Returns the state, with this turn's changes so far. */
    S state();

    /** Returns the time by the system's clock, which a test can control. */
    Instant now();

    /** Returns the id that the sender gave the message, or else a unique one. It is the same on every redelivery. */
    String messageId();

    /** Returns the trace that the message belongs to (<a href="{@docRoot}/index.html#G9">G9</a>). */
    String traceId();

    /** Returns this entity's address. */
    DurablePid<T> self();

    /**
     * Returns the address of another entity. What this turn tells it takes effect exactly once, in order
     * (<a href="{@docRoot}/index.html#D4">D4</a>).
     */
    <U> DurablePid<U> entity(EntityType<U> type, String id);

    /**
     * Stores a timer that fires once, and wakes the entity if it has left memory.
     *
     * @param key replaces the timer or pipe that has it
     * @param delay if it is zero or negative, or ends during downtime, the timer fires as soon as it can
     */
    void after(String key, Duration delay, T message);

    /** Like {@link #after}, for a point in time. If that has passed, the timer fires at once. */
    void at(String key, Instant when, T message);

    /**
     * Stores a timer that fires at a fixed rate until it is cancelled: tick {@code n} is due {@code n} periods from
     * now, however long the handlers take. Ticks that were missed, during downtime for example, arrive as one.
     *
     * @throws IllegalArgumentException if the period is under a millisecond
     */
    void every(String key, Duration period, T message);

    /**
     * Runs work on a virtual thread once the turn is stored, and gives its outcome to the actor as a message. The work
     * may block and ask. Neither the work nor its outcome is stored, so start it again in {@code recovered}. Work that
     * fails after the store has begun to close has no outcome.
     *
     * @param key replaces the timer or pipe that has it
     * @param toMessage gets the result and null, or null and what the work threw; it runs in the actor's turn
     */
    <R extends @Nullable Object> void pipe(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, T> toMessage);

    /** Ends a timer, or interrupts piped work. Neither its message nor its outcome arrives later. */
    void cancel(String key);

    /**
     * Deletes this entity at the end of the turn, as {@link DurableEntities#delete} does. The turn's replies and tells
     * still leave, and its events still reach projections. Its timers and pipes are dropped.
     */
    void delete();
}
