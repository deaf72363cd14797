package dev.troupe.durable.projection;

import org.jspecify.annotations.Nullable;

/** A projection's position, and the node that runs it. */
sealed interface Checkpoint permits StoredCheckpoint, MemoryCheckpoint {
    /**
     * Why a projection is stalled.
     *
     * @param item names the event or deletion that failed, if the stall is at one
     */
    record Problem(String text, @Nullable String item) {}

    /**
     * A checkpoint as it was read.
     *
     * @param epoch rises with each takeover and rebuild, and so fences off the saves of whoever read it earlier
     * @param build changes with each rebuild
     * @param modelKey tells a transactional projection's row in its read model's database from those of other stores
     * @param skipAt the item of the problem, once an operator has asked to pass over it
     * @param holder the runner's process, or null if no live node runs it
     */
    record Saved(
            long epoch,
            long build,
            long modelKey,
            FeedProgress progress,
            @Nullable Problem problem,
            @Nullable String skipAt,
            long runner,
            @Nullable String holder,
            long leaseMillis) {}

    Saved read();

    /** Reads it, once the store knows of it. The runner calls this before each round. */
    default Saved refresh() {
        return read();
    }

    /** Returns whether this node may call the projector now. It does no I/O. */
    boolean isHeldHere(Saved seen);

    /** Returns whether other nodes can run the projection in this one's place. */
    boolean isShared();

    /** Makes this node the runner, and returns true, if no live node is. */
    boolean claimIfFree(Saved seen);

    void release();

    /** Stores progress, unless there has been a takeover or a rebuild since the checkpoint was read. */
    void save(Saved seen, FeedProgress progress, @Nullable Problem problem);

    /** Asks the runner to pass over an item, and returns true, if the projection is stalled at it. */
    boolean skip(String item);

    /** Shows a problem to other nodes, unless the checkpoint has moved since it was read. */
    default void report(Saved seen, String problem) {}

    void rewind();
}
