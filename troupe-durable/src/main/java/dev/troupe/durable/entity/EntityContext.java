package dev.troupe.durable.entity;

import dev.troupe.durable.DurablePid;
import dev.troupe.durable.delivery.DeliveryContext;
import dev.troupe.durable.memory.TypeShare;
import dev.troupe.durable.recovery.SuspectTracker;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.store.FeedPruner;
import dev.troupe.durable.type.EntityDefinition;

/**
 * What the entities of one type on one node share.
 *
 * @param memory the type's share of the memory budget
 * @param feed prunes what deleted entities have left in the feed
 */
public record EntityContext(
        DeliveryContext delivery, TypeShare memory, FeedPruner feed, SuspectTracker suspects, NodeServices services) {
    /** What an entity needs from the runtime. No method blocks. */
    public interface NodeServices {
        /** Returns an entity's address. */
        DurablePid<Object> pid(EntityDefinition type, String id);

        /** Returns a number that no other entity has in the journal. */
        long newEntityNumber();

        /** Returns a number that rises with each entity that starts. Eviction takes it for the time. */
        int era();

        /** Returns whether background work may start. */
        boolean isStarted();

        /** Returns whether stored mail and timers are no longer taken up. */
        boolean isClosing();

        /** Hears that the deletion of an entity has been committed. */
        void deleted(Address address);

        /** Runs at the end of each handler, as part of its turn. */
        void afterHandler(Object actor);
    }
}
