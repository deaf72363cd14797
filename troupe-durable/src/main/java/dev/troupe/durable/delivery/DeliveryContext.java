package dev.troupe.durable.delivery;

import dev.troupe.durable.codec.NewerReleaseException;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.Placement;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;
import java.util.function.Supplier;

/** What the entities of one type on one node share in order to get their mail. */
public record DeliveryContext(
        NodeContext node,
        EntityDefinition type,
        OwnedShards shards,
        PendingWork pending,
        WakeUps wakeUps,
        DiscardedMail discarded,
        Supplier<Placement> placement) {
    /** Returns whether a failure means that a newer release wrote some data, and the entity's shard is on its way to one. */
    public boolean offerToNewerRelease(Address entity, Throwable cause) {
        return NewerReleaseException.isCauseOf(cause) && placement.get().offerToNewerRelease(entity, cause);
    }
}
