package dev.troupe.durable.commit;

import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.store.NodeTable;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Finds a commit number up to which no more rows can appear. Commits of different nodes become visible out of order. So it
 * notes the newest number together with the commits that are in flight, and trusts that number once they have all ended.
 *
 * <p>An entity reads its mail from that number on. While somebody holds a snapshot, PostgreSQL keeps the deleted rows above
 * it, and each read walks over them. So the number is refreshed several times a second, but only while it is asked for.
 */
final class SettledCommits {
    private static final long REFRESH_NANOS = 200_000_000;

    private final Database database;
    private final Scheduler scheduler;
    private final AtomicBoolean refreshing = new AtomicBoolean();
    private volatile long settled;
    private volatile long nextRefreshNanos;

    // The refreshing thread only.
    private long candidate;
    private List<String> awaited = List.of();

    SettledCommits(Database database, Scheduler scheduler) {
        this.database = database;
        this.scheduler = scheduler;
        nextRefreshNanos = scheduler.timeouts().nanoTime();
    }

    /** Returns the number as last found, and has it refreshed if that is due. Any thread may call it, and it never blocks. */
    long get() {
        if (database.isShared()
                && scheduler.timeouts().nanoTime() - nextRefreshNanos >= 0
                && refreshing.compareAndSet(false, true)) {
            try {
                scheduler.forkPlatform("settler", () -> RuntimeLoop.runOnce("the settler", this::refresh));
            } catch (RuntimeException | Error e) {
                refreshing.set(false);
                throw e;
            }
        }
        return settled;
    }

    private void refresh() {
        try {
            long newest = database.reading(NodeTable::lastCommit);
            List<String> inFlight = database.commitsInFlight();
            if (Collections.disjoint(awaited, inFlight)) {
                settled = inFlight.isEmpty() ? newest : Math.min(candidate, newest); // a failover may have lost commits
                candidate = newest;
                awaited = inFlight;
            }
        } catch (StoreException _) {
            // The old number is still right, and the writer logs an outage.
        } finally {
            nextRefreshNanos = scheduler.timeouts().nanoTime() + REFRESH_NANOS;
            refreshing.set(false);
        }
    }
}
