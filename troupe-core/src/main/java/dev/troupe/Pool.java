package dev.troupe;

import java.util.Objects;
import java.util.function.Function;

/**
 * Several like actors behind one address. Start it with {@link ActorSystem#pool} or {@link Context#pool}. The sender's
 * thread picks the member, so there is no extra hop. Each member is supervised by its own {@link Props}; one that stops
 * is left out from then on, and the pool stops with its last member.
 *
 * @param <T> the messages that the members take
 */
public final class Pool<T> {
    /** How a member is picked. */
    public enum Routing {
        /** See {@link Pool#roundRobin}. */
        ROUND_ROBIN,
        /** See {@link Pool#leastLoaded}. */
        LEAST_LOADED,
        /** See {@link Pool#consistentHash}. */
        CONSISTENT_HASH,
        /** See {@link Pool#broadcast}. */
        BROADCAST
    }

    private final Routing routing;
    private final int size;
    private final Props<T> members;
    private final Function<? super T, ?> key;

    private Pool(Routing routing, int size, Props<T> members, Function<? super T, ?> key) {
        if (size < 1) {
            throw new IllegalArgumentException("A pool needs at least 1 member, but got " + size);
        }
        this.routing = routing;
        this.size = size;
        this.members = Objects.requireNonNull(members, "The members' props are null");
        this.key = Objects.requireNonNull(key, "The key function is null");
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

    /** Returns how a member is picked. */
    public Routing routing() {
        return routing;
    }

    /** Returns the number of members. */
    public int size() {
        return size;
    }

    /** Returns how each member is made and run. */
    public Props<T> members() {
        return members;
    }

    /** Returns the function that gives a message's key for {@link #consistentHash}. */
    public Function<? super T, ?> key() {
        return key;
    }
}
