package dev.troupe.core.cell;

import dev.troupe.Pool;
import dev.troupe.Props;
import java.util.Objects;
import java.util.function.Function;

/**
 * The inside of a {@link Pool}, which its public API does not show.
 *
 * @param routing how a member is picked
 * @param size the number of members
 * @param members how each is made and run
 * @param key gives a message's key, for a consistent hash
 * @param <T> the messages
 */
public record PoolPlan<T>(Routing routing, int size, Props<T> members, Function<? super T, ?> key) {

    /** One for each factory method of {@link Pool}. */
    public enum Routing {
        ROUND_ROBIN,
        LEAST_LOADED,
        CONSISTENT_HASH,
        BROADCAST
    }

    /** Refuses nulls and an empty pool. */
    public PoolPlan {
        if (size < 1) {
            throw new IllegalArgumentException("A pool needs at least 1 member, but got " + size);
        }
        Objects.requireNonNull(members, "The members' props are null");
        Objects.requireNonNull(key, "The key function is null");
    }

    static <T> PoolPlan<T> of(Pool<T> pool) {
        return ApiAccess.get().plan(Objects.requireNonNull(pool, "The pool is null"));
    }
}
