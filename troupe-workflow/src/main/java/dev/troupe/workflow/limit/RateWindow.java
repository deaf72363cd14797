package dev.troupe.workflow.limit;

import dev.troupe.workflow.history.History;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * A limit's starts within the last window. Those within a hundredth of the window are kept as one group, and count until the
 * latest of them is a window old. So any rate takes about 100 rows. Times are microseconds. Turn owner only.
 */
final class RateWindow {
    private static final int GROUPS = 100;

    /** A group of starts. */
    record Starts(long number, long latest, long count) {
        Starts shiftedBy(long micros) {
            return new Starts(number, latest + micros, count);
        }
    }

    private final Deque<Starts> groups;
    private long count;
    private long lastGroupSince = Long.MIN_VALUE;

    RateWindow(List<Starts> stored) {
        groups = new ArrayDeque<>(stored);
        count = stored.stream().mapToLong(Starts::count).sum();
    }

    /** Enters a start, and returns the group to store. */
    Starts add(long now, long window) {
        Starts last = groups.peekLast();
        Starts group;
        if (last != null && now < lastGroupSince + window / GROUPS) {
            group = new Starts(
                    last.number(),
                    Math.max(now, last.latest()),
                    groups.removeLast().count() + 1);
        } else {
            group = new Starts(last == null ? 0 : last.number() + 1, now, 1);
            lastGroupSince = now;
        }
        groups.addLast(group);
        count++;
        return group;
    }

    /** Forgets the groups that have left the window, and returns them. */
    List<Starts> expire(long now, long window) {
        var expired = new ArrayList<Starts>(0);
        if (!groups.isEmpty() && groups.getLast().latest() > now) { // the clock was set back
            List<Starts> ahead = List.copyOf(groups);
            groups.clear();
            ahead.forEach(
                    group -> groups.add(new Starts(group.number(), Math.min(now, group.latest()), group.count())));
        }
        while (!groups.isEmpty() && groups.getFirst().latest() + window <= now) {
            count -= groups.getFirst().count();
            expired.add(groups.removeFirst());
        }
        return expired;
    }

    long count() {
        return count;
    }

    /** Returns when the oldest group leaves the window, or {@link History#NEVER}. */
    long nextExpiry(long window) {
        return groups.isEmpty() ? History.NEVER : groups.getFirst().latest() + window;
    }
}
