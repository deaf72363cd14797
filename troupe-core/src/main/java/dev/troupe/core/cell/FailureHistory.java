package dev.troupe.core.cell;

import dev.troupe.Failure;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One actor's failures, in bounded space. Turn owner only. It keeps the latest 128, and of older ones a share that
 * halves each time their age doubles, each with its running number. So a restart limit of any size can be counted to
 * within 1 in 64, from at most 64 entries per doubling.
 */
final class FailureHistory {
    private static final int EXACT = 128;
    private static final int KEPT_PER_DOUBLING = 64;

    // The number and the time of each entry. Only appended to, and replaced when full, so snapshots can share them.
    private long[] numbers = new long[2];
    private long[] times = new long[2];
    private int size;
    private @Nullable Instant origin; // the date at nanoTime 0, read once, since the wall clock may be set back
    private long failures;
    private long restarts;
    private int inARow;

    /** The times are left out for a supervisor that never looks at them, since they are a fifth of a restart's cost. */
    Failure add(Throwable cause, boolean timed, Scheduler scheduler) {
        inARow = Math.clamp(inARow + 1L, 1, Integer.MAX_VALUE);
        if (timed || size == 0) {
            noteTime(scheduler);
        }
        double chance = scheduler.random().nextDouble();
        return new Snapshot(cause, restarts, inARow, chance, Objects.requireNonNull(origin), numbers, times, size - 1);
    }

    private void noteTime(Scheduler scheduler) {
        long nanos = scheduler.clock().nanoTime();
        if (origin == null) {
            origin = scheduler.clock().now().minusNanos(nanos);
        }
        if (size == numbers.length) {
            thinOut();
        }
        numbers[size] = ++failures;
        times[size++] = nanos;
    }

    private void thinOut() {
        var keptNumbers = new long[size];
        var keptTimes = new long[size];
        int count = 0;
        for (int i = 0; i < size; i++) {
            long age = failures - numbers[i];
            if (age < EXACT || (numbers[i] & (Long.highestOneBit(age / KEPT_PER_DOUBLING) - 1)) == 0) {
                keptNumbers[count] = numbers[i];
                keptTimes[count++] = times[i];
            }
        }
        numbers = Arrays.copyOf(keptNumbers, 2 * count); // so that thinning costs each failure two steps
        times = Arrays.copyOf(keptTimes, 2 * count);
        size = count;
    }

    void restarted() {
        restarts++;
    }

    void recovered() {
        inARow = 0;
    }

    @SuppressWarnings("ArrayRecordComponent") // shared on purpose, and never compared
    private record Snapshot(
            Throwable cause,
            long restarts,
            int inARow,
            double chance,
            Instant origin,
            long[] numbers,
            long[] times,
            int last)
            implements Failure {
        @Override
        public Instant now() {
            return origin.plusNanos(times[last]);
        }

        @Override
        public List<Instant> recent() {
            return Arrays.stream(times, Math.max(0, last + 1 - EXACT), last + 1)
                    .mapToObj(origin::plusNanos)
                    .toList();
        }

        @Override
        public long countWithin(Duration window) {
            long windowNanos = Target.nanos(window, "window");
            int first = 0;
            while (first < last && times[last] - times[first] >= windowNanos) {
                first++;
            }
            return numbers[last] - numbers[first] + 1;
        }

        @Override
        public String toString() {
            return "Failure[" + cause + ", restarts=" + restarts + ", inARow=" + inARow + "]";
        }
    }
}
