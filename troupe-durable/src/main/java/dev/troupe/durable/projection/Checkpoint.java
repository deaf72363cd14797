package dev.troupe.durable.projection;

import org.jspecify.annotations.Nullable;

/** A projection's position, and the node that runs it. */
sealed interface Checkpoint permits StoredCheckpoint, MemoryCheckpoint {
    /**
     * A bookmark as it was read.
     *
     * @param epoch rises with each takeover and rebuild, and so fences off the saves of whoever read it earlier
     * @param holder the runner's process, or null if that node is gone
     */
    record Saved(
            long epoch,
            FeedPosition cursor,
            long handled,
            @Nullable String problem,
            long runner,
            @Nullable String holder,
            long leaseMillis) {}

    Saved read();

    /** Makes sure that the store knows the position. */
    default void show() {}

    /** Makes a node the runner, unless the bookmark has changed hands since it was read. */
    void claim(Saved seen, long node);

    void release(long node);

    /** Keeps progress, unless there has been a takeover or a rebuild since the bookmark was read. */
    void save(Saved seen, FeedPosition to, long handled, @Nullable String problem);

    void rewind();
}
