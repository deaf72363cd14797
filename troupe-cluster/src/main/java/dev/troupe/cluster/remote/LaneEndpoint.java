package dev.troupe.cluster.remote;

import dev.troupe.core.mail.Target;
import org.jspecify.annotations.Nullable;

/** The receiving end of lanes: a shard that this node owns, or the node's own actors and topics. No method blocks. */
public interface LaneEndpoint {
    /** A local actor, and how to read its mail. */
    record Recipient(Target<?> target, Format format) {}

    /** Returns whether {@link #enter} would succeed now. */
    boolean isOpen();

    /** Begins a delivery, unless the door is closed. A handoff waits for its {@link #exit}. */
    boolean enter();

    /** Ends a delivery. */
    void exit();

    /** Returns who has this id, or null if nobody does. The tag is that of the sender's format. */
    @Nullable
    Recipient find(String id, int tag);
}
