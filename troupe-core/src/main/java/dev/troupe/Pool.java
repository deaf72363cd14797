package dev.troupe;

import dev.troupe.core.cell.PoolPlan;
import dev.troupe.core.cell.PoolPlan.Routing;
import java.util.function.Function;

/**
 * Several like actors behind one address. Start it with {@link ActorSystem#pool} or {@link Context#pool}. The sender's
 * thread picks the member, so there is no extra hop. Each member is supervised by its own {@link Props}; one that stops
 * is left out from then on, and the pool stops with its last member.
 *
 * <p>Each factory method throws {@link IllegalArgumentException} if the size is less than 1.
 *
 * <!-- given: ActorSystem system; record Order(String customer) {} Props<Order> props -->
 * {@snippet :
 * Pid<Order> workers = system.pool("orders", Pool.consistentHash(8, props, Order::customer));
 * workers.tell(new Order("ada"));   // all of Ada's orders go to one member, in order
 * }
 *
 * @param <T> the messages that the members take
 */
public final class Pool<T> {
    final PoolPlan<T> plan;

    private Pool(Routing routing, int size, Props<T> members, Function<? super T, ?> key) {
        plan = new PoolPlan<>(routing, size, members, key);
    }

    /** Gives each message to the next member in turn. */
    public static <T> Pool<T> roundRobin(int size, Props<T> members) {
        return new Pool<>(Routing.ROUND_ROBIN, size, members, Function.identity());
    }

    /** Gives each message to the member with the fewest messages, counting the one that it is handling. */
    public static <T> Pool<T> leastLoaded(int size, Props<T> members) {
        return new Pool<>(Routing.LEAST_LOADED, size, members, Function.identity());
    }

    /** Gives messages with equal keys to the same member, in order. If a member stops, only its keys move. */
    public static <T> Pool<T> consistentHash(int size, Props<T> members, Function<? super T, ?> key) {
        return new Pool<>(Routing.CONSISTENT_HASH, size, members, key);
    }

    /** Gives each message to every member. A tell is true if all took it; an ask gets the first answer. */
    public static <T> Pool<T> broadcast(int size, Props<T> members) {
        return new Pool<>(Routing.BROADCAST, size, members, Function.identity());
    }
}
