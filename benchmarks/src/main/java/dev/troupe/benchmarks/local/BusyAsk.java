package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Echo;
import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Setup;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongUnaryOperator;
import org.HdrHistogram.Histogram;

/**
 * The latency of an ask from a virtual thread, one every millisecond, while two actors per core have endless mail: half
 * of them short turns, and half turns that compute for about 25 ms. The load ends on time, so a starved ask counts with
 * the time that it waited.
 */
final class BusyAsk {
    private record Again(long value) {}

    private BusyAsk() {}

    static double p99Millis(Setup setup, Timing timing) throws Exception {
        try (Engine engine = setup.start();
                var caller = Executors.newVirtualThreadPerTaskExecutor()) {
            Ref<Echo> echo = Echo.spawn(engine);
            var tally = new Tally();
            List<Ref<Again>> load = new ArrayList<>();
            var busy = new AtomicBoolean(true);
            for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
                load.add(engine.spawn(() -> endless(busy, tally, value -> value + 1)));
                load.add(engine.spawn(() -> endless(busy, tally, Chores::compute)));
            }
            load.forEach(actor -> actor.tell(new Again(0)));
            long from = System.nanoTime() + timing.warmup().toNanos();
            Future<Histogram> latencies = caller.submit(() -> askWhile(busy, echo, from));
            Thread.sleep(timing.warmup().plus(timing.measure()));
            busy.set(false);
            tally.await(load.size(), load.size());
            return latencies.get().getValueAtPercentile(99) / 1e6;
        }
    }

    private static Handler<Again> endless(AtomicBoolean busy, Tally tally, LongUnaryOperator work) {
        return (scope, again) -> {
            if (busy.get()) {
                scope.self().tell(new Again(work.applyAsLong(again.value())));
            } else {
                tally.report(1);
            }
        };
    }

    private static Histogram askWhile(AtomicBoolean busy, Ref<Echo> echo, long fromNanos) throws InterruptedException {
        var latencies = new Histogram(3);
        Duration pause = Duration.ofMillis(1);
        do {
            // From when the ask was due, since a caller that cannot wake from its pause is starved too.
            long due = System.nanoTime() + pause.toNanos();
            Thread.sleep(pause);
            Echo.ask(echo, due);
            long end = System.nanoTime();
            if (end - fromNanos > 0) {
                latencies.recordValue(Math.max(0, end - due));
            }
        } while (busy.get() || latencies.getTotalCount() == 0);
        return latencies;
    }
}
