package dev.troupe.inspector.watch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The latest samples. Actors add to it without waiting, and a reader may miss one that is being added. Those of rare
 * messages are kept apart, so that a stream between two busy actors does not push them out.
 */
final class Samples {
    static final int CAPACITY = 1 << 14;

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

        Stream<Sample> all() {
            long end = added.get();
            return LongStream.range(Math.max(0, end - CAPACITY), end)
                    .mapToObj(this::at)
                    .filter(Objects::nonNull);
        }

        long wholeSince(long nanos) {
            Sample oldest = at(added.get() + CAPACITY / 64); // the very oldest may be overwritten at any moment
            return oldest == null || added.get() < CAPACITY ? nanos : nanos + Math.max(0, oldest.endNanos() - nanos);
        }
    }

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
        (sample.weight() == 1 ? rare : frequent).add(sample);
    }

    /** Returns a time, or if samples after it have been overwritten, the later one from which none has. */
    long wholeSince(long nanos) {
        return rare.wholeSince(frequent.wholeSince(nanos));
    }

    /** Returns those that ended after a time, in no order. */
    Stream<Sample> since(long nanos) {
        return Stream.concat(rare.all(), frequent.all()).filter(sample -> sample.endNanos() - nanos > 0);
    }

    /** Returns the percentiles of those that ended after a time. */
    Spread spreadSince(long nanos) {
        return Spread.of(since(wholeSince(nanos)).toList());
    }
}
