package dev.troupe.workflow.history;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Counts and orders a {@link History}'s entries, so that no turn goes through all of them. Remove an entry before changing it. */
final class EntryIndex {
    private static final Comparator<Entry> BY_POSITION = Comparator.comparingInt(Entry::index);
    private static final Comparator<Entry> BY_DUE =
            Comparator.comparingLong(Entry::due).thenComparing(BY_POSITION);

    private final NavigableSet<Entry> timed = new TreeSet<>(BY_DUE);
    final NavigableSet<Entry> obstacles = new TreeSet<>(BY_POSITION);
    int openWork;
    int attempting;
    int inLine;
    int awaitingLimits;

    void add(Entry entry) {
        count(entry, 1);
        if (entry.due != History.NEVER) {
            timed.add(entry);
        }
        if (entry.obstacle != null) {
            obstacles.add(entry);
        }
    }

    void remove(Entry entry) {
        count(entry, -1);
        timed.remove(entry);
        obstacles.remove(entry);
    }

    private void count(Entry entry, int sign) {
        openWork += entry.isOpen() && !entry.isWait() ? sign : 0;
        attempting += entry.isAttempting() ? sign : 0;
        inLine += entry.inLine ? sign : 0;
        awaitingLimits += entry.awaitedLimit != null ? sign : 0;
    }

    @Nullable
    Entry nextDue() {
        return timed.isEmpty() ? null : timed.first();
    }
}
