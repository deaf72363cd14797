package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Setup;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Timing;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * Latency under an arrival rate that does not slow down for the system. One thread spins to keep the pace, and each
 * message passes two of 200 actors. Its time runs from when it was due, so a stall counts for every message behind it.
 *
 * <p>The sender and the system have a core each, so the JIT takes one from them, for milliseconds at a time, and would be
 * all that the 99th percentile shows. It is therefore measured in windows, and those in which it compiled are left out.
 */
final class Arrivals {
    private static final int LANES = 100;
    private static final Duration WINDOW = Duration.ofMillis(100);
    private static final int MOST_WINDOWS_LEFT_OUT = 60;

    private record Arrival(long dueNanos) {}

    private Arrivals() {}

    static Histogram latencyNanos(Setup setup, Timing timing, int perSecond) throws Exception {
        long gapNanos = Duration.ofSeconds(1).toNanos() / perSecond;
        var latencies = new Recorder(TimeUnit.MINUTES.toNanos(5), 3);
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
            long count = WINDOW.toNanos() / gapNanos;
            Callable<Histogram> window = () -> {
                send(lanes, count, gapNanos);
                tally.await(count, count);
                return latencies.getIntervalHistogram();
            };
            for (long i = timing.warmup().dividedBy(WINDOW); i > 0; i--) {
                window.call();
            }
            return sumWithoutJit(window, Math.max(1, timing.measure().dividedBy(WINDOW)));
        }
    }

    /** A compilation shows only when it ends, so a window counts if none ended in it or in the next one. */
    private static Histogram sumWithoutJit(Callable<Histogram> window, long wanted) throws Exception {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        var kept = new ArrayList<Histogram>();
        Histogram previous = null;
        for (int windows = 0; kept.size() < wanted; windows++) {
            long before = jit.getTotalCompilationTime();
            Histogram current = window.call();
            boolean counts = jit.getTotalCompilationTime() == before || windows - kept.size() > MOST_WINDOWS_LEFT_OUT;
            if (counts && previous != null) {
                kept.add(previous);
            }
            previous = counts ? current : null;
        }
        var sum = new Histogram(3);
        kept.forEach(sum::add);
        return sum;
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
