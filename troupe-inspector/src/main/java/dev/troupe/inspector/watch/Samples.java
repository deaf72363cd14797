package dev.troupe.inspector.watch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The latest samples. Actors add to it without waiting, and a reader may miss one that is being added. */
final class Samples {
    static final int CAPACITY = 1 << 15;

    private final AtomicReferenceArray<@Nullable Sample> ring = new AtomicReferenceArray<>(CAPACITY);
    private final AtomicLong added = new AtomicLong();

    /** Two percentiles, in nanoseconds. */
    record Spread(@Nullable Long median, @Nullable Long p99) {
        static Spread of(List<Sample> samples) {
            var sorted = new ArrayList<>(samples);
            sorted.sort(Comparator.comparingLong(Sample::nanos));
            return new Spread(percentile(sorted, 0.5), percentile(sorted, 0.99));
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
        ring.setRelease((int) (added.getAndIncrement() % CAPACITY), sample); // partner: since
    }

    /** Returns those that ended after a time, newest first. */
    List<Sample> since(long nanos) {
        var samples = new ArrayList<Sample>();
        long end = added.get();
        for (long n = end - 1; n >= Math.max(0, end - CAPACITY); n--) {
            Sample sample = ring.getAcquire((int) (n % CAPACITY));
            if (sample != null && sample.endNanos() - nanos > 0) {
                samples.add(sample);
            }
        }
        return samples;
    }
}
