package dev.troupe.durable.entity;

import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.delivery.MailEnvelope;
import dev.troupe.durable.recovery.LoadedState;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.store.DeadLetterTable;
import dev.troupe.durable.store.DeletedEvents;
import dev.troupe.durable.store.FeedErasure;
import dev.troupe.durable.store.IndexEntries;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.Suspects;
import dev.troupe.durable.store.Timers;
import dev.troupe.durable.turn.Effects;
import org.jspecify.annotations.Nullable;

/** Turns the effects of a turn into the deletion of its entity, with all of its rows. Turn owner only. */
final class Deletion {
    private Deletion() {}

    /** Returns whether an entity that could not be loaded can be deleted all the same. */
    static boolean isPossible(Entity entity) {
        return entity.delivery().shards().serves(entity.shard())
                && entity.generation() == entity.node.committer().generation()
                && !Thread.currentThread().isInterrupted();
    }

    /**
     * Blocks until the entity's earlier turns are stored, since the changes of one commit do not see each other.
     *
     * @param state null if the entity is not loaded, in which case the mail ahead of the envelope goes too
     */
    static void prepare(
            Entity entity, @Nullable LoadedState state, @Nullable EntityEnvelope envelope, Effects effects) {
        Address address = entity.address();
        entity.awaitStored();
        long number =
                state == null ? new EntityLoader(entity).readStart().head().entity() : state.number();
        effects.discardOwnRows(address);
        if (envelope instanceof MailEnvelope) {
            envelope.finish(entity, effects);
        } else if (state == null && envelope != null) {
            effects.add(Mail.erase(address, envelope.horizon()));
            entity.inbox().erased(envelope.horizon());
        }
        if (state != null) {
            effects.add(Journal.keepForProjections(address, number));
        }
        DeletedEvents.tombstone(address, number, entity.node.nowMillis()).forEach(effects::add);
        Journal.erase(number).forEach(effects::add);
        if (number != 0 && entity.type.extension().isProjectable()) {
            effects.add(FeedErasure.request(address.type(), number));
        }
        effects.add(Suspects.erase(address));
        effects.add(Timers.erase(address));
        effects.add(IndexEntries.erase(address));
        effects.add(MessageIds.erase(address));
        effects.add(DeadLetterTable.erase(address));
        entity.type.extension().erase(address.id()).forEach(effects::addLasting);
        effects.output(entity.context.feed()::deleted);
        effects.output(() -> entity.context.services().deleted(address));
        entity.pipes.cancelAll();
    }
}
