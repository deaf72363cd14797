package dev.troupe.cluster.remote;

import dev.troupe.core.spi.mail.Target;
import org.jspecify.annotations.Nullable;

/** The receiving end of lanes: a shard that this node owns, or the node's own actors and topics. No method blocks. */
public interface LaneEndpoint {
    /** A local actor, and how to read its mail. */
    record Recipient(Target<?> target, Format format) {}

    /** Returns whether {@link #enter} would succeed now. */
    boolean isOpen();

    /** Begins a delivery, unless the endpoint is closed. A handoff waits for its {@link #exit}. */
    boolean enter();

    /** Ends a delivery. */
    void exit();

    /** Returns who has this id, or null if nobody does. The tag is that of the sender's format. */
    @Nullable
    Recipient find(String id, int tag);

    /** Has a durable entity read its stored mail up to a commit before its next ask. */
    default void storedFirst(String id, long commit) {}

    /**
     * Notes that a message for a recipient could not be decoded. Returns true if the endpoint has closed, so that the sender
     * tries a node with a newer release (C5), and false if the message must be rejected.
     */
    default boolean closeForUnreadable(String id, Throwable cause) {
        return false;
    }
}
