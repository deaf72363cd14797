package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Setup;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * Latency under an arrival rate that does not slow down for the system. One thread spins to keep the pace, and each
 * message passes two of 200 actors. Its time runs from when it was due, so a stall counts for every message behind it.
 */
final class Arrivals {
    private static final int LANES = 100;

    private record Arrival(long dueNanos) {}

    private Arrivals() {}

    static Histogram latencyNanos(Setup setup, Timing timing, int perSecond) throws InterruptedException {
        long gapNanos = Duration.ofSeconds(1).toNanos() / perSecond;
        var latencies = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(5), 3);
        var tally = new Tally();
        try (Engine engine = setup.start()) {
            var lanes = new ArrayList<Ref<Arrival>>();
            for (int i = 0; i < LANES; i++) {
                Ref<Arrival> back = engine.spawn(() -> (_, arrival) -> {
                    latencies.recordValue(System.nanoTime() - arrival.dueNanos());
                    tally.report(1);
                });
                lanes.add(engine.spawn(() -> (_, arrival) -> back.tell(new Arrival(arrival.dueNanos()))));
            }
            for (Duration phase : List.of(timing.warmup(), timing.measure())) {
                long count = phase.toNanos() / gapNanos;
                latencies.reset();
                send(lanes, count, gapNanos);
                tally.await(count, count);
            }
        }
        return latencies;
    }

    private static void send(List<Ref<Arrival>> lanes, long count, long gapNanos) {
        long start = System.nanoTime();
        for (long i = 0; i < count; i++) {
            long due = start + i * gapNanos;
            while (System.nanoTime() - due < 0) {
                Thread.onSpinWait();
            }
            lanes.get((int) (i % LANES)).tell(new Arrival(due));
        }
    }
}
