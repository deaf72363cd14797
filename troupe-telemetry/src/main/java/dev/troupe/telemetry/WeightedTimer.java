package dev.troupe.telemetry;

import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * A histogram of times whose samples each stand for many events. Micrometer's own timer takes no weight, and recording a
 * sample once per event would cost more than the events do. So this keeps the sums, and publishes them as a function timer
 * and one gauge per bucket, which Prometheus reads as the series of a histogram. Any thread may call it.
 */
final class WeightedTimer {
    private final LongAdder[] buckets = Stream.generate(LongAdder::new)
            .limit(SystemMeters.BUCKETS.size() + 1L)
            .toArray(LongAdder[]::new);
    private final DoubleAdder totalNanos = new DoubleAdder();

    WeightedTimer(SystemMeters meters, String name, String description, String type) {
        meters.timer(name, description, () -> countUpTo(buckets.length - 1), totalNanos::sum, "type", type);
        for (int i = 0; i < buckets.length; i++) {
            int last = i;
            meters.gauge(
                    name + ".histogram", description, () -> (double) countUpTo(last), "type", type, "le", limitOf(i));
        }
    }

    /** Returns a bucket's upper limit in seconds, written as Prometheus's client writes it. */
    private static String limitOf(int bucket) {
        return bucket < SystemMeters.BUCKETS.size()
                ? Double.toString((double) SystemMeters.BUCKETS.get(bucket).toNanos() / 1e9)
                : "+Inf";
    }

    void record(long nanos, int weight) {
        int bucket = 0;
        while (bucket < buckets.length - 1
                && nanos > SystemMeters.BUCKETS.get(bucket).toNanos()) {
            bucket++;
        }
        buckets[bucket].add(weight);
        totalNanos.add((double) nanos * weight);
    }

    private long countUpTo(int lastBucket) {
        long count = 0;
        for (int i = 0; i <= lastBucket; i++) {
            count += buckets[i].sum();
        }
        return count;
    }
}
