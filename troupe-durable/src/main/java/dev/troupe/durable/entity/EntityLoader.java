package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.recovery.CorruptRecordException;
import dev.troupe.durable.recovery.LoadedState;
import dev.troupe.durable.recovery.SuspectTracker;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.store.Recovery;

/** Reads an entity from the store within the memory budget, and makes its instance. It blocks. Turn owner only. */
record EntityLoader(Entity entity) {
    // As a fraction of the heap. A long journal may give a small state.
    private static final int LARGEST_RESERVATION = 4;

    /** Makes an instance if the entity exists or the envelope starts it. Returns false if the envelope is settled. */
    boolean load(EntityEnvelope envelope) throws Exception {
        entity.awaitStored();
        entity.unload(AskException.Reason.UNREACHABLE, "lost its uncommitted turns", null);
        int current = entity.node.committer().generation();
        if (!entity.delivery().shards().serves(entity.shard())) {
            throw new StoreException(
                    "This node does not own " + entity.address().path());
        }
        boolean first = entity.generation() < 0;
        boolean fresh = current != entity.generation();
        if (fresh) {
            entity.forgetReads();
        }
        Recovery.Start start = readStart();
        if (fresh) {
            entity.inbox().loaded(start, envelope);
            entity.wasReadIn(current);
        }
        if (envelope.needsInstance() && (!start.isEmpty() || envelope.startsEmptyEntity())) {
            if (!awaitRoom(start, envelope)) {
                return false;
            }
            recover(start, envelope.isAwaited());
            if (first) { // not on later loads, which a snapshot that cannot be stored would cause without end
                entity.snapshotIfDue();
            }
        } else if (envelope instanceof AskEnvelope ask && ask.message() instanceof ControlMessage.Reindex) {
            return start.head().entity() == 0 || reindex(start, envelope);
        }
        return true;
    }

    /** Enters an entity into its indexes. It keeps no instance, so {@code recovered} does not run. */
    private boolean reindex(Recovery.Start start, EntityEnvelope envelope) {
        if (!awaitRoom(start, envelope)) {
            return false;
        }
        var _ = IndexKeys.reconcile(entity, readState(start));
        entity.memory().setState(0);
        return true;
    }

    Recovery.Start readStart() {
        Address address = entity.address();
        long snapshotVersion = entity.type.codecs().snapshotVersion();
        return entity.node
                .reader()
                .read(Recovery.START, address.type(), address.id(), snapshotVersion)
                .getFirst();
    }

    private LoadedState readState(Recovery.Start start) {
        return new LoadedState(entity.node, entity.type, entity.address(), start);
    }

    /** Reserves the memory for a load. Returns false if the envelope's caller gave up first, which settles it. */
    private boolean awaitRoom(Recovery.Start start, EntityEnvelope envelope) {
        long bytes = (start.snapshotBytes() + start.journalBytes()) * MemoryBudget.HEAP_PER_ENCODED_BYTE;
        long most = Runtime.getRuntime().maxMemory() / LARGEST_RESERVATION;
        if (entity.memory().awaitRoomForState(Math.min(bytes, most), envelope::isAbandoned)) {
            return true;
        } else if (!envelope.isAbandoned()) {
            throw new StoreException("Interrupted while waiting for memory");
        }
        envelope.discard(entity.actor(), DeadLetter.Reason.ABANDONED, null);
        return false;
    }

    private void recover(Recovery.Start start, boolean asked) throws Exception {
        // A load that is set aside keeps its record, so the entity stays stopped until a node has shut down cleanly.
        CrashGuard.Permit loading =
                asked ? SuspectTracker.FREE : entity.context.suspects().enterTurn(entity.address(), "load", 0);
        if (loading.isSetAside()) {
            throw new CorruptRecordException(CrashGuard.REASON, null);
        }
        try (loading) {
            LoadedState loaded = readState(start);
            entity.setInstance(loaded);
            boolean timersDue = start.firstTimer() != 0 && start.firstTimer() <= entity.node.nowMillis();
            entity.runTurn(
                    DurableTurn.ofRecovery(entity, timersDue),
                    turn -> loaded.behavior().recovered(turn, turn));
            if (entity.loaded() == null) { // it has deleted itself
                entity.setInstance(readState(readStart()));
            }
        }
    }
}
