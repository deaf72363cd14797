package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.store.DeadLetterTable;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.Timers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes an entity with all of its data. Turn owner only. */
final class Deletion {
    private Deletion() {}

    /** Returns whether an entity that could not be loaded can be deleted all the same. */
    static boolean isPossible(Entity entity) {
        return entity.host.serves(entity.shard)
                && entity.generation() == entity.node.committer().generation()
                && !Thread.currentThread().isInterrupted();
    }

    /**
     * Ends a turn that deletes its entity, and blocks until that is stored. The changes of a commit do not see each
     * other, so this shares its commit with no other turn of the entity.
     *
     * @param memory null if the entity could not be loaded, in which case its earlier mail goes too
     */
    static void finish(Entity entity, @Nullable LoadedState memory, @Nullable EntityEnvelope visit, Effects effects) {
        entity.awaitStored();
        if (memory != null) {
            memory.record(effects);
        }
        List<Change> lastEvents = effects.lastEvents(entity.address);
        effects.keepOnlyOutputs();
        lastEvents.forEach(effects::add);
        if (visit instanceof Inbox.Delivery) {
            visit.finish(entity, effects);
        } else if (memory == null && visit != null) {
            effects.add(Mail.erase(entity.address, visit.horizon));
            entity.inbox.erased(visit.horizon);
        }
        if (memory != null) {
            effects.add(Journal.keepForProjections(entity.address, memory.number()));
        }
        Journal.erase(memory == null ? entity.head().entity() : memory.number()).forEach(effects::add);
        effects.add(Timers.erase(entity.address));
        effects.add(MessageIds.erase(entity.address));
        effects.add(DeadLetterTable.erase(entity.address));
        effects.output(entity.host.sweep.feed::deleted);
        entity.pipes.cancelAll();
        entity.submit(effects);
        entity.awaitStored();
        entity.claims().reset();
        entity.alarms().leaveStored();
        entity.unload(AskException.Reason.STOPPED, "was deleted", null);
    }
}
