package dev.troupe.durable.spi;

import dev.troupe.durable.StateActor;
import dev.troupe.durable.StateContext;
import dev.troupe.durable.sql.Changes;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a sibling module can add to a durable turn. It is valid only during that turn. */
public interface TurnExtension {
    /** Stores a change to the module's own tables with the turn, even if the turn deletes its entity. */
    void write(Changes.Change change);

    /** Pipes work under a key that no timer and no running pipe has, which spares the store a write. */
    <R extends @Nullable Object> PipedWork pipeBesideTimers(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage);

    /**
     * Like {@link #pipeBesideTimers}, for work that must first wait for something, and holds no thread while it does.
     *
     * @param gate is called once the turn is stored, and must not block. It has to run its argument once, on any thread.
     *     The work then runs even if it {@linkplain PipedWork#isCancelled has been cancelled}, so that it can give back
     *     what it waited for.
     */
    <R extends @Nullable Object> PipedWork pipeBehind(
            Consumer<Runnable> gate,
            String key,
            Callable<R> work,
            BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage);

    /** Runs an action once the turn is stored. It must not block, throw or run user code. */
    void afterCommit(Runnable action);

    /** Returns the number of the entity's last event, counting those of this turn so far. */
    long lastSeq();

    /**
     * Replaces all of the entity's events, also those of this turn so far, by these, which must add up to the same state.
     * They are not applied, and their numbers go on from those of the last turn. A reader that meets them has to start
     * afresh with them. It is for types that take no snapshots and {@linkplain EntityBehavior.TypeExtension#isProjectable
     * cannot be projected}.
     */
    void replaceEvents(List<?> events);

    /** Returns this turn as a {@link StateActor} sees it. */
    <T, S> StateContext<T, S> asStateContext();

    /**
     * Says that the entity has data which only a newer release can read (C5). The turn goes on.
     *
     * @return whether its shard is being offered to another node
     */
    boolean offerToNewerRelease(Throwable cause);

    /** Has the entity leave memory once the turn is stored, unless it is busy by then. */
    void passivate();

    /** Keeps the stored message that this turn handles as a stored dead letter. It has no effect for an ask. */
    void deadLetter(String reason);
}
