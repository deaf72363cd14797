package dev.troupe.durable.projection;

import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.store.Journal;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The journal rows that this node has just committed, so that a projection which keeps up reads none from the store. They
 * count against the memory budget, and are kept only while it has room (D9). Any thread may call it.
 */
final class RecentRows {
    private static final int MAX_BYTES = 8 << 20;
    private static final int SHARE_OF_FREE_ROOM = 8;
    private static final int ROW_OVERHEAD_BYTES = 100;

    private final MemoryBudget budget;

    // Guarded by this.
    private final NavigableMap<Long, List<Journal.Appended>> byCommit = new TreeMap<>();
    private long bytes;
    private boolean wanted;

    RecentRows(MemoryBudget budget) {
        this.budget = budget;
    }

    /** Starts to keep rows, or drops them all and stops. */
    synchronized void setWanted(boolean keep) {
        wanted = keep;
        if (!keep) {
            dropBefore(Long.MAX_VALUE);
        }
    }

    synchronized void add(long commit, List<Journal.Appended> rows) {
        if (!wanted) {
            return;
        }
        long limit = Math.min(MAX_BYTES, budget.free() / SHARE_OF_FREE_ROOM);
        long size = sizeOf(rows);
        while (bytes + size > limit && !byCommit.isEmpty()) {
            dropFirst();
        }
        if (size <= limit && byCommit.putIfAbsent(commit, rows) == null) {
            bytes += size;
            budget.charge(size);
        }
    }

    synchronized List<Journal.Appended> of(long commit) {
        return byCommit.getOrDefault(commit, List.of());
    }

    synchronized void dropBefore(long commit) {
        while (!byCommit.isEmpty() && byCommit.firstKey() < commit) {
            dropFirst();
        }
    }

    private void dropFirst() {
        long size = sizeOf(byCommit.pollFirstEntry().getValue());
        bytes -= size;
        budget.release(size);
    }

    private static long sizeOf(List<Journal.Appended> rows) {
        long size = 0;
        for (Journal.Appended row : rows) {
            size += row.data().length + ROW_OVERHEAD_BYTES;
        }
        return size;
    }
}
