package dev.troupe.durable.entity;

import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.store.Address;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides where entities run. A type starts with no shard: see {@link EntityHost#acquire} and {@link EntityHost#release}. When the
 * node is fenced, it has lost all of its shards before {@link #fenced} is called.
 *
 * <p>Stored tells are never routed. The sender's node writes the row, and routes a {@link WakeUp}.
 */
public interface Placement extends Committer.Listener {
    /** An ask's message, if its sender gave it an id. */
    record Identified(Object payload, String messageId) implements Envelope.Wrapped {}

    /** The entity has mail from this commit. Losing one only delays the mail, so it makes no dead letter. */
    record WakeUp(long commit) {}

    /** The ask that deletes an entity. */
    record Erase(Reply<@Nullable Void> reply) {}

    /** A type has been registered. It runs on the registering thread, and may block. */
    void registered(EntityHost host);

    /**
     * Returns the way to an entity, which ends at its owner's {@link EntityHost#local}. It carries asks, whose message may be
     * {@link Identified} or {@link Erase}, and wake-ups, in order. Neither this method nor the delivery of a wake-up may
     * block, as the writer calls them.
     *
     * @param messages gives the codec of an ask's message; do not call it for a wake-up
     */
    Target<Object> route(Address entity, Supplier<Codec<Object>> messages);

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

    /** Returns how stored messages hold a {@code Reply} or a plain {@code Pid}, or null if they stay in this process. */
    default @Nullable References references() {
        return null;
    }
}
