package dev.troupe.durable.spi;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.codec.Codec;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;

/** The entities of one type on this node, as a {@link Placement} controls them. No method blocks. */
public interface HostedType {
    /** Returns the type's name. */
    String name();

    /** Returns the codec of the type's messages. */
    Codec<Object> messages();

    /** Returns the public API of the type. */
    DurableEntities<?> entities();

    /** Returns what reads the type's stored data for an operator. */
    TypeInspection inspection();

    /** Returns whether this node owns shard 0. One node at most does, so it can speak for all the type's hosts. */
    boolean ownsFirstShard();

    /** Returns the end of {@link Placement#route} on this node. A delivery blocks only if it is given time to wait. */
    Target<Object> local(String id);

    /** Starts to run these shards, with their stored mail and timers. No other node may still commit for them. */
    void acquire(IntPredicate shards);

    /**
     * Gives up these shards. Nothing may be delivered to them from now on. Queued asks finish, with the stored mail that was
     * sent before them; the rest stays stored. Piped work is interrupted, and asks that are still open then fail.
     *
     * @return completes, on any thread, when their entities are gone and all of their turns have ended
     */
    CompletableFuture<Void> release(IntPredicate shards);

    /** Gives up these shards at once. */
    CompletableFuture<Void> abandon(IntPredicate shards);
}
