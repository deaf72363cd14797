package dev.troupe.core.spi;

import dev.troupe.Entities;
import dev.troupe.core.annotation.Internal;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.Target;
import java.util.function.Function;

/**
 * The entities of one type in this process. Mail to an address starts the entity if it is not live.
 *
 * @param <T> the messages
 */
public interface EntityTable<T> extends Entities<T> {
    @Override
    Target<T> get(String id);

    /** Returns the entities that are running. */
    ActorGroup live();

    /** Sets what {@code Context.self()} returns, for entities that are reached through something else. */
    void addressBy(Function<String, ? extends Target<?>> byEntityId);

    /**
     * What {@link #get} returns. It outlives any one incarnation of the entity.
     *
     * @param <T> the messages
     */
    abstract class Address<T> extends Target<T> {
        /** Creates an address. */
        @Internal
        protected Address() {}

        /** Returns the entities of its type. */
        public abstract EntityTable<T> table();

        /** Returns the entity's id. */
        public abstract String id();
    }
}
