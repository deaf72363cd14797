package dev.troupe.core.cell;

import dev.troupe.Failure;
import dev.troupe.core.mail.Target;
import dev.troupe.core.schedule.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One actor's failures, in bounded space. Turn owner only. It keeps the latest 128, and of older ones a share that
 * halves each time their age doubles, each with its running number. So a restart limit of any size can be counted to
 * within 1 in 64, from at most 64 entries per doubling.
 */
final class FailureHistory {
    private static final int EXACT = 128;
    private static final int KEPT_PER_DOUBLING = 64;

    private record Entry(long number, long nanos) {}

    private Entry[] entries = new Entry[2]; // only appended to, and replaced when full, so snapshots can share it
    private int size;
    private @Nullable Instant origin; // the date at nanoTime 0, read once, since the wall clock may be set back
    private long failures;
    private long restarts;
    private int inARow;

    Failure add(Throwable cause, Scheduler scheduler) {
        long nanos = scheduler.clock().nanoTime();
        if (origin == null) {
            origin = scheduler.clock().now().minusNanos(nanos);
        }
        if (size == entries.length) {
            thinOut();
        }
        entries[size++] = new Entry(++failures, nanos);
        inARow = Math.clamp(inARow + 1L, 1, Integer.MAX_VALUE);
        return new Snapshot(
                cause,
                restarts,
                inARow,
                origin.plusNanos(nanos),
                scheduler.random().nextDouble(),
                Arrays.asList(entries).subList(0, size));
    }

    private void thinOut() {
        var kept = new Entry[size];
        int count = 0;
        for (Entry entry : entries) {
            long age = failures - entry.number();
            if (age < EXACT || (entry.number() & (Long.highestOneBit(age / KEPT_PER_DOUBLING) - 1)) == 0) {
                kept[count++] = entry;
            }
        }
        entries = Arrays.copyOf(kept, count + Math.min(count, EXACT));
        size = count;
    }

    void restarted() {
        restarts++;
    }

    void recovered() {
        inARow = 0;
    }

    private record Snapshot(Throwable cause, long restarts, int inARow, Instant now, double chance, List<Entry> entries)
            implements Failure {
        @Override
        public List<Instant> recent() {
            return entries.subList(Math.max(0, entries.size() - EXACT), entries.size()).stream()
                    .map(entry -> now.minusNanos(age(entry)))
                    .toList();
        }

        @Override
        public long countWithin(Duration window) {
            long windowNanos = Target.nanos(window, "window");
            for (Entry entry : entries) {
                if (age(entry) < windowNanos) {
                    return entries.getLast().number() - entry.number() + 1;
                }
            }
            return 1;
        }

        private long age(Entry entry) {
            return entries.getLast().nanos() - entry.nanos();
        }

        @Override
        public String toString() {
            return "Failure[" + cause + ", restarts=" + restarts + ", inARow=" + inARow + "]";
        }
    }
}
