package dev.troupe.inspector.watch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The latest samples. Actors add to it without waiting, and a reader may miss one that is being added. Those of rare
 * messages are kept apart, so that a stream between two busy actors does not push them out.
 */
final class SampleBuffer {
    static final int CAPACITY = 1 << 14;
    private static final long DISORDER_NANOS = 250_000_000; // a thread may lose its core before it adds its sample

    private final Ring rare = new Ring();
    private final Ring frequent = new Ring();

    private static final class Ring {
        private final AtomicReferenceArray<@Nullable Sample> slots = new AtomicReferenceArray<>(CAPACITY);
        private final AtomicLong added = new AtomicLong();

        void add(Sample sample) {
            slots.setRelease((int) (added.getAndIncrement() % CAPACITY), sample); // partner: at
        }

        @Nullable
        Sample at(long number) {
            return slots.getAcquire((int) (number % CAPACITY));
        }

        /** Reads from the newest sample backwards, and stops once the samples are clearly older than the time. */
        void collectSince(long nanos, List<Sample> into) {
            long end = added.get();
            for (long number = end - 1; number >= Math.max(0, end - CAPACITY); number--) {
                Sample sample = at(number);
                if (sample != null && sample.endNanos() - nanos > 0) {
                    into.add(sample);
                } else if (sample != null && nanos - sample.endNanos() > DISORDER_NANOS) {
                    return;
                }
            }
        }

        long completeSince(long nanos) {
            Sample oldest = at(added.get() + CAPACITY / 64); // the very oldest may be overwritten at any moment
            return oldest == null || added.get() < CAPACITY ? nanos : nanos + Math.max(0, oldest.endNanos() - nanos);
        }
    }

    /** Two percentiles, in nanoseconds. */
    record Percentiles(@Nullable Long median, @Nullable Long p99) {
        static Percentiles of(List<Sample> samples) {
            var sorted = new ArrayList<>(samples);
            sorted.sort(Comparator.comparingLong(Sample::nanos));
            return new Percentiles(percentile(sorted, 0.5), percentile(sorted, 0.99));
        }

        private static @Nullable Long percentile(List<Sample> sorted, double share) {
            double left = share * sorted.stream().mapToLong(Sample::weight).sum();
            for (Sample sample : sorted) {
                left -= sample.weight();
                if (left <= 0) {
                    return sample.nanos();
                }
            }
            return null;
        }
    }

    void add(Sample sample) {
        (sample.weight() == 1 ? rare : frequent).add(sample);
    }

    /** Returns the earliest time, not before this one, since which no sample has been overwritten. */
    long completeSince(long nanos) {
        return rare.completeSince(frequent.completeSince(nanos));
    }

    /** Returns those that ended after a time, in no order. */
    List<Sample> since(long nanos) {
        var samples = new ArrayList<Sample>();
        rare.collectSince(nanos, samples);
        frequent.collectSince(nanos, samples);
        return samples;
    }

    /** Returns the percentiles of those that ended after a time. */
    Percentiles percentilesSince(long nanos) {
        return Percentiles.of(since(completeSince(nanos)));
    }
}
