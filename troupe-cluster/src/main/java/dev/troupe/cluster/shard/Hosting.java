package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.Format;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.Target;
import java.util.BitSet;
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

    /** The lease has run out by this node's own clock, so its shards may have new owners by now. */
    void lapse();
}
