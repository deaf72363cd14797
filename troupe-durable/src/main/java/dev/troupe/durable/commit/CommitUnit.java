package dev.troupe.durable.commit;

import dev.troupe.durable.StoreException;

/**
 * Writes that are stored together or not at all, and what follows from that. The writer calls its methods, which must
 * not block, throw or run user code, and completes it after {@link #committed} or {@link #failed}.
 */
public abstract class CommitUnit extends Completion {
    /** As a generation: the writes depend on nothing that was read or is still uncommitted. */
    public static final int ANY_GENERATION = -1;

    final int generation;

    /** Creates a unit that is stored only while the {@link Committer#generation} is this one. */
    protected CommitUnit(int generation) {
        this.generation = generation;
    }

    /** Returns about how much memory it holds. It is positive, and does not change after it is submitted. */
    protected abstract int bytes();

    /** Adds its writes, or returns false if it has been withdrawn, in which case nothing else is called. */
    protected abstract boolean addTo(Batch batch);

    /** It is stored, and the node was still alive at that time. A batch with no write has the last commit's number. */
    protected abstract void committed(long commit);

    /** It is not stored, or else nobody knows. */
    protected abstract void failed(StoreException cause, boolean mayBeStored);
}
