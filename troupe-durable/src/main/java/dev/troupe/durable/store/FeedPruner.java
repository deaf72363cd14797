package dev.troupe.durable.store;

import dev.troupe.durable.sql.Database;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Paces one node's part in the {@link FeedLaps} of one type. Commits and time both earn pages: commits so that the walk
 * is faster than the feed grows, and time so that it also ends on a quiet node.
 */
public final class FeedPruner {
    private static final int COMMITS_PER_PAGE = 64; // a page has up to 256 rows, and a commit adds about one
    private static final long MILLIS_PER_PAGE = 100;
    private static final int MOST_PAGES_SAVED = 64;
    private static final long LOOK_MILLIS = 5000; // for what other nodes and earlier processes have left

    private final String type;
    private final boolean latestOnly;
    private final AtomicBoolean deletions = new AtomicBoolean();

    // The sweeping thread only.
    private boolean walking;
    private double pagesEarned;
    private long lastCommit;
    private long lastMillis;
    private long lookedAtMillis;

    /**
     * Creates a pruner for a type.
     *
     * @param latestOnly whether only an entity's latest journal row is kept, as for a state actor
     */
    public FeedPruner(String type, boolean latestOnly) {
        this.type = type;
        this.latestOnly = latestOnly;
    }

    /** Notes that journal rows have been deleted. Any thread may call it. */
    public void deleted() {
        if (!deletions.get()) {
            deletions.set(true);
        }
    }

    /** Prunes a page if one is owed and has been earned, and returns whether it did. */
    public boolean step(Database database, long commit, long nowMillis) {
        double earned = (double) (commit - lastCommit) / COMMITS_PER_PAGE
                + (double) Math.max(0, nowMillis - lastMillis) / MILLIS_PER_PAGE;
        pagesEarned = Math.clamp(pagesEarned + earned, 0, MOST_PAGES_SAVED);
        lastCommit = commit;
        lastMillis = nowMillis;
        if (pagesEarned < 1) {
            return false;
        }
        if (Math.abs(nowMillis - lookedAtMillis) >= LOOK_MILLIS) {
            lookedAtMillis = nowMillis;
            DeletedEvents.purge(database, type); // no projection may be left to do it
            walking = true;
        }
        if (deletions.getAndSet(false)) {
            requestLaps(database);
            walking = true;
        }
        walking = walking && FeedLaps.walk(database, type, latestOnly, 1) > 0;
        pagesEarned -= walking ? 1 : 0;
        return walking;
    }

    private void requestLaps(Database database) {
        try {
            database.session(session -> FeedLaps.request(session, type));
        } catch (RuntimeException | Error e) {
            deletions.set(true);
            throw e;
        }
    }
}
