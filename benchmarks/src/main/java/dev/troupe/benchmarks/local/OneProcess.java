package dev.troupe.benchmarks.local;

import static dev.troupe.benchmarks.harness.Target.NONE;
import static dev.troupe.benchmarks.harness.Target.figure;
import static dev.troupe.benchmarks.harness.Target.times;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Sides;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.harness.Workload;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** The headline table: Troupe with its defaults beside Pekko Typed at its best. */
public final class OneProcess implements Suite {
    private static final Row.Group MESSAGING = new Row.Group("messaging", times(2.5), times(4));

    @Override
    public String name() {
        return "one-process";
    }

    @Override
    public List<Row> rows() {
        return List.of(
                messaging("ping-pong", "Ping-pong, one pair", 3, 5, engine -> new Rings(engine, 1, 2, 500_000)),
                messaging("ring", "Ring of 1,000, one token", 2.5, 4, engine -> new Rings(engine, 1, 1000, 500_000)),
                messaging("pairs", "64 pairs", 1.5, 2, engine -> new Rings(engine, 64, 2, 25_000)),
                messaging("stream", "Stream, actor to actor", 2, 4, engine -> Flows.stream(engine, 1_000_000)),
                messaging(
                        "fan-in", "Fan-in, 4 threads to one actor", 1.3, 2, engine -> Flows.fanIn(engine, 4, 250_000)),
                messaging("fan-out", "Fan-out, one thread to 1,000", 1, 2, engine -> Flows.fanOut(engine, 1000, 1000)),
                messaging("skynet", "Skynet: spawn, reply, stop", 3, 5, engine -> new Skynet(engine, 100_000))
                        .warmupTimes(2),
                messaging("ask", "Ask, one platform thread", 5, 20, engine -> Asks.fromThisThread(engine, 2000)),
                messaging(
                        "ask-virtual",
                        "Ask, 256 virtual threads",
                        1.5,
                        3,
                        engine -> Asks.fromVirtualThreads(engine, 256, 500)),
                Sides.BLOCKING
                        .throughput(
                                "sleep",
                                "5,000 actors sleeping 50 ms",
                                engine -> Chores.waiting(engine, 5000, 15, Duration.ofMillis(50)))
                        .targets(times(0.95), NONE),
                Sides.BLOCKING
                        .throughput(
                                "wait",
                                "500 actors waiting 200 µs",
                                engine -> Chores.waiting(engine, 500, 100, Duration.ofNanos(200_000)))
                        .targets(times(0.8), times(1)),
                Sides.ALL
                        .throughput("compute", "8 computing actors", engine -> Chores.computing(engine, 8, 4))
                        .targets(times(0.95), NONE),
                Sides.DEFAULTS
                        .probe(
                                "heap",
                                "Heap per idle actor",
                                Unit.BYTES,
                                (setup, _) -> Idle.bytesPerActor(setup, 200_000))
                        .targets(figure(200), figure(128)),
                Sides.ALL
                        .probe(
                                "busy-ask",
                                "p99 of an ask while every core is busy",
                                Unit.MILLISECONDS,
                                BusyAsk::p99Millis)
                        .targets(figure(15), figure(2)),
                Sides.DEFAULTS
                        .probe("idle-cpu", "CPU when idle, of one core", Unit.PERCENT, Idle::cpuPercent)
                        .targets(figure(0.5), NONE));
    }

    private static Row messaging(
            String name, String title, double must, double goal, Function<Engine, Workload> workload) {
        return Sides.ALL
                .throughput(name, title, workload)
                .targets(times(must), times(goal))
                .in(MESSAGING);
    }
}
