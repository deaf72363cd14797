package dev.troupe.durable.spi;

import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Reads;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The code of an entity, as the runtime calls it. It is a {@link DurableActor} whose turns also get a {@link
 * TurnExtension}. Every application's actor is wrapped in one.
 *
 * @param <T> the messages
 * @param <E> the events
 * @param <S> the state
 */
public interface EntityBehavior<T, E, S> {
    /** What a sibling module adds to a type of its own. */
    interface TypeExtension {
        /** Returns the changes that delete an entity's rows from the module's tables. They are part of each deletion. */
        default List<Changes.Change> erase(String id) {
            return List.of();
        }

        /**
         * Lists some entities that have work under way in memory, in the order of their ids. A node loads them when it gets
         * their shards, and again every few seconds, so that {@link #recovered} takes up work that was lost. It may block.
         *
         * @param shards a {@code 1} or {@code 0} for each shard: whether to list it
         */
        default List<String> unfinished(Reads reads, String afterId, String shards) {
            return List.of();
        }

        /** Returns whether projections can follow the type. If not, its journal rows are not listed in the feed. */
        default boolean isProjectable() {
            return true;
        }

        /** Returns what {@link Durable#verify} also checks, or null. */
        default @Nullable VerifyExtension verifier() {
            return null;
        }
    }

    /** Like {@link EntityType#of}. */
    static <T, E, S> EntityType<T> type(
            String name,
            Class<T> messages,
            Class<E> events,
            Class<S> state,
            Supplier<? extends EntityBehavior<T, E, S>> factory,
            TypeExtension extension) {
        return SpiProvider.get().type(name, messages, events, state, factory, extension);
    }

    /** See {@link DurableActor#initial}. */
    S initial();

    /** See {@link DurableActor#apply}. */
    S apply(S state, E event);

    /** See {@link DurableActor#receive}. */
    void receive(DurableContext<T, E, S> ctx, TurnExtension turn, T message) throws Exception;

    /** See {@link DurableActor#recovered}. */
    default void recovered(DurableContext<T, E, S> ctx, TurnExtension turn) throws Exception {}

    /** Runs in the turn of {@link DurableEntities#delete}, if the entity exists and can be loaded. */
    default void beforeDelete(DurableContext<T, E, S> ctx, TurnExtension turn) {}

    /** Returns whether the instance keeps its events beside its state, so that the memory budget must count them. */
    default boolean keepsEvents() {
        return false;
    }

    /** Returns the object that holds the application's code. */
    default Object instance() {
        return this;
    }
}
