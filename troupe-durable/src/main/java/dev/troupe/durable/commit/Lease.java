package dev.troupe.durable.commit;

import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.NodeLease;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Purpose;
import dev.troupe.durable.store.NodeTable;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's row in the node table (D7). It decides only who may take over; the fence keeps the data safe. */
public final class Lease implements NodeLease {
    private static final Logger log = LoggerFactory.getLogger(Lease.class);
    private static final int BEATS_PER_LEASE = 5;
    private static final int LOOKS_PER_BEAT = 10;

    private final Database database;
    private final Scheduler scheduler;
    private final String holder;
    private final boolean solo;
    private final Duration length;
    private volatile long node;
    private volatile long renewedNanos;
    private volatile long storeOffsetMillis; // the database's clock, less the monotonic clock
    private volatile boolean ended;
    private volatile @Nullable Thread heart;

    // The joining thread only. The first node that was in the way, and when it was seen.
    private NodeTable.@Nullable Held rival;
    private long rivalSeenNanos;

    /** Creates a lease that has not joined. A solo node shares the store with nobody. */
    public Lease(Database database, Scheduler scheduler, String holder, boolean solo, Duration length) {
        this.database = database.reservedFor(Purpose.LEASE);
        this.scheduler = scheduler;
        this.holder = holder;
        this.solo = solo;
        this.length = length;
    }

    /** Returns the latest incarnation. */
    @Override
    public long node() {
        return node;
    }

    /** Returns when the last renewal that succeeded began, by {@link Scheduler#timeouts}. */
    @Override
    public long renewedNanos() {
        return renewedNanos;
    }

    /**
     * Returns the time that all nodes agree on, in milliseconds since the epoch. It does no I/O. On a shared database it is
     * that database's clock at the last join or heartbeat, plus the time since. Otherwise it is the scheduler's clock.
     */
    public long storeMillis() {
        return database.isShared() && node != 0
                ? storeOffsetMillis + monotonicMillis()
                : scheduler.clock().now().toEpochMilli();
    }

    private long monotonicMillis() {
        return Math.floorDiv(scheduler.timeouts().nanoTime(), 1_000_000);
    }

    /** Returns whether the lease has been renewed within its length, or needs no renewing. */
    public boolean isFresh() {
        return !database.isShared() || scheduler.timeouts().nanoTime() - renewedNanos < length.toNanos();
    }

    /** Becomes a new incarnation. It waits out the lease of a node that has died, and throws if that one is alive. */
    void join() {
        while (!ended) {
            long start = scheduler.timeouts().nanoTime();
            long silentMillis = rival == null ? 0 : (start - rivalSeenNanos) / 1_000_000;
            switch (NodeTable.join(database, holder, solo, length.toMillis(), node, silentMillis)) {
                case NodeTable.Joined(long joined, long storeMillis) -> {
                    storeOffsetMillis = storeMillis - monotonicMillis();
                    node = joined;
                    renewedNanos = start;
                    rival = null;
                    return;
                }
                case NodeTable.Held held -> {
                    if (rival == null) {
                        rival = held;
                        rivalSeenNanos = scheduler.timeouts().nanoTime();
                    } else if (held.hasBeatenSince(rival)) {
                        rival = held;
                        rivalSeenNanos = scheduler.timeouts().nanoTime();
                        throw new StoreException("The store is in use by " + held.holder() + ". Close that one first."
                                + " To share a store, start every process with Cluster.join.");
                    }
                }
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new StoreException("Interrupted while waiting for the lease of " + rival.holder());
            }
            scheduler.park(length.toNanos() / BEATS_PER_LEASE / LOOKS_PER_BEAT);
        }
        throw new StoreException("The store is closed");
    }

    /** Keeps renewing the lease, and runs the action whenever it finds the node declared dead. */
    void keep(Runnable lost) {
        if (database.isShared()) {
            heart = scheduler.forkPlatform(
                    "lease",
                    () -> RuntimeLoop.run(scheduler, "the heartbeat", () -> !ended, () -> {
                        scheduler.park(beatNanos());
                        if (!ended) {
                            beat(lost);
                        }
                    }));
        }
    }

    private long beatNanos() {
        return ended ? 0 : length.toNanos() / BEATS_PER_LEASE;
    }

    private void beat(Runnable lost) {
        long start = scheduler.timeouts().nanoTime();
        try {
            OptionalLong storeMillis = NodeTable.beat(database, node);
            if (storeMillis.isPresent()) {
                storeOffsetMillis = storeMillis.getAsLong() - monotonicMillis();
                renewedNanos = start;
            } else {
                lost.run();
            }
        } catch (StoreException e) {
            log.debug("Could not renew the lease", e);
        }
    }

    /** Stops renewing. */
    void end() {
        ended = true;
        Thread thread = heart;
        if (thread != null) {
            scheduler.unpark(thread);
        }
    }

    /** Frees the store for the next process at once. */
    void leave() {
        try {
            NodeTable.leave(database, node);
        } catch (StoreException e) {
            log.warn("Could not give up the store, so the next open waits up to {}: {}", length, e.getMessage());
        }
    }
}
