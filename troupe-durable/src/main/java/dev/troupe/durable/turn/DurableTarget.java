package dev.troupe.durable.turn;

import dev.troupe.core.spi.mail.Envelope;

/** An address whose tells are stored, so that a durable turn can make them part of its commit. */
public interface DurableTarget {
    /** Returns whether this node stores the tells. */
    boolean isStoredBy(NodeContext node);

    /** Encodes an envelope's message, or throws {@link IllegalArgumentException} if it cannot be stored. */
    OutgoingMessage encode(Envelope envelope);
}
