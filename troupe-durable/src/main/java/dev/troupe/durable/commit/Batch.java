package dev.troupe.durable.commit;

import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.store.Journal;
import java.util.ArrayList;
import java.util.List;

/** The units of one commit, and their writes. */
public final class Batch {
    final List<CommitUnit> units = new ArrayList<>();
    long bytes;

    private final Changes changes = new Changes();
    private final Journal.Appends appends = new Journal.Appends();

    Batch() {}

    /** Returns the writes, apart from events. */
    public Changes changes() {
        return changes;
    }

    /** Returns the events. */
    public Journal.Appends appends() {
        return appends;
    }
}
