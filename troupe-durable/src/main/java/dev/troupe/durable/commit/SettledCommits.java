package dev.troupe.durable.commit;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.store.NodeTable;
import java.util.Collections;
import java.util.List;

/**
 * Finds a commit number up to which no more rows can appear. Commits of different nodes become visible out of order. So it
 * notes the newest number together with the commits that are in flight, and trusts that number once they have all ended.
 */
final class SettledCommits {
    private final Database database;
    private volatile long settled;

    // The advancing thread only.
    private long candidate;
    private List<String> awaited = List.of();

    SettledCommits(Database database) {
        this.database = database;
    }

    long get() {
        return settled;
    }

    /** Blocks on the store. One thread at a time. */
    void advance() {
        long newest = database.reading(NodeTable::lastCommit);
        List<String> inFlight = database.commitsInFlight();
        if (Collections.disjoint(awaited, inFlight)) {
            settled = Math.min(candidate, newest); // a failover may have lost commits
            candidate = newest;
            awaited = inFlight;
        }
    }
}
