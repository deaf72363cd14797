package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.Format;
import dev.troupe.cluster.remote.LaneEndpoint;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import java.util.BitSet;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** This node's entities of one type, plain or durable. No method blocks. */
public interface Hosting {
    /** Returns the type's name. */
    String type();

    /** Returns the format of its messages. */
    Format format();

    /** Returns the entity on this node, whoever owns its shard. */
    Target<?> entity(String id);

    /** Queues an envelope that has no message in an entity's mailbox, to run in its place among the mail. */
    void interpose(String id, Envelope envelope);

    /** A view shows that this node has become the owner of some shards. */
    void acquire(BitSet shards, View view);

    /** Returns the shards in which some entity could wait for other entities before its mail is done. */
    BitSet busy();

    /** Ends the entities of shards that get no more mail, after their queued mail or ahead of it. It reports each shard. */
    void release(BitSet shards, boolean afterMail, IntConsumer done);

    /** Stops entities that are still finishing their mail ahead of it, if that loses nothing. */
    default void hurry(BitSet shards) {}

    /** Returns a condition that holds once it is safe to release shards whose entities have just ended. */
    default BooleanSupplier whenReleasable() {
        return () -> true;
    }

    /** See {@link LaneEndpoint#storedFirst}. */
    default void storedFirst(String id, long commit) {}

    /** Returns whether a shard follows data that only a newer release can read (C5). */
    default boolean followsNewerData() {
        return false;
    }

    /** The lease has run out by this node's own clock, so its shards may have new owners by now. */
    void lapse();
}
