package dev.troupe.durable.spi;

import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides where entities run. A type starts with no shard: see {@link HostedType#acquire} and {@link HostedType#release}.
 *
 * <p>Stored tells are never routed. The sender's node writes the row, and routes a {@link WakeUp}.
 */
public interface Placement {
    /** An ask's message, if its sender gave it an id. */
    record Identified(Object payload, String messageId) implements Envelope.Wrapped {}

    /** The entity has mail from this commit. Losing a wake-up only delays the mail, so it makes no dead letter. */
    record WakeUp(long commit) {}

    /** A type has been registered. It runs on the registering thread, and may block. */
    void registered(HostedType host);

    /**
     * Returns the way to an entity, which ends at its owner's {@link HostedType#local}. It carries wake-ups and asks in
     * order; an ask's message may be {@link Identified} or a {@link ControlMessage}. Neither this method nor the delivery of
     * a wake-up may block, as the writer calls them.
     *
     * @param messages gives the codec of an ask's message; do not call it for a wake-up
     */
    Target<Object> route(Address entity, Supplier<Codec<Object>> messages);

    /** The node has a new incarnation. Except at the first join, the writer calls it. */
    default void joined(long node) {}

    /** The node was declared dead, and is about to join again. If others may take its shards, abandon them here. */
    default void fenced() {}

    /** Runs first when the {@code Durable} is closed on its own, perhaps more than once. It may block. */
    default void closing() {}

    /** Runs once, after the node's last commit, however it was closed. It must not block. */
    default void closed() {}

    /**
     * Blocks until the caller's asks have reached an entity, and returns false if it has given up. Stored mail could
     * otherwise overtake them (G2).
     */
    default boolean awaitOwnAsks(Address entity, ThreadContext context) {
        return true;
    }

    /**
     * Takes an ask that no handler has seen, and whose entity cannot run it because its shard is moving. It must not block.
     *
     * @return whether the ask will go to the next owner; otherwise it fails
     */
    default boolean handBack(Address entity, Envelope ask) {
        return false;
    }

    /**
     * Notes that an entity has data which only a newer release can read (C5). It must not block.
     *
     * @return whether its shard is being offered to another node, in which case {@link #handBack} takes its asks
     */
    default boolean offerToNewerRelease(Address entity, Throwable cause) {
        return false;
    }

    /** Returns what a handler has thrown as an asker on another node would get it. On a single node, that is itself. */
    default Throwable asSeenRemotely(Throwable cause) {
        return cause;
    }

    /** Returns how stored messages hold a {@code Reply} or a plain {@code Pid}, or null if they stay in this process. */
    default @Nullable References references() {
        return null;
    }
}
