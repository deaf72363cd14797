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
import java.util.stream.Stream;

/** The headline table: Troupe with its defaults beside Pekko Typed at its best. */
public final class OneProcess implements Suite {
    /** A workload that does nothing but pass messages, with the ratios to Pekko that Troupe aims at. */
    public record Messaging(
            String name, String title, double must, double goal, Function<Engine, Workload> start, int warmupFactor) {
        Messaging(String name, String title, double must, double goal, Function<Engine, Workload> start) {
            this(name, title, must, goal, start, 1);
        }
    }

    /** The nine of the geometric mean. */
    public static final List<Messaging> WORKLOADS = List.of(
            new Messaging("ping-pong", "Ping-pong, one pair", 4, 6, engine -> new Rings(engine, 1, 2, 500_000)),
            new Messaging("ring", "Ring of 1,000, one token", 4, 6, engine -> new Rings(engine, 1, 1000, 500_000)),
            new Messaging("pairs", "64 pairs", 2, 4, engine -> new Rings(engine, 64, 2, 25_000)),
            new Messaging("stream", "Stream, actor to actor", 2, 4, engine -> Flows.stream(engine, 1_000_000)),
            new Messaging("fan-in", "Fan-in, 4 threads to one actor", 2, 3, engine -> Flows.fanIn(engine, 4, 250_000)),
            new Messaging("fan-out", "Fan-out, one thread to 1,000", 2, 3, engine -> Flows.fanOut(engine, 1000, 1000)),
            new Messaging("skynet", "Skynet: spawn, reply, stop", 4, 8, engine -> new Skynet(engine, 100_000), 2),
            new Messaging("ask", "Ask, one platform thread", 20, 100, engine -> Asks.fromThisThread(engine, 2000)),
            new Messaging(
                    "ask-virtual",
                    "Ask, 256 virtual threads, each its own actor",
                    2.5,
                    4,
                    engine -> Asks.fromVirtualThreads(engine, 256, 500),
                    3));

    private static final Row.Group MESSAGING = new Row.Group("messaging", times(4), times(6));

    @Override
    public String name() {
        return "one-process";
    }

    @Override
    public List<Row> rows() {
        return Stream.concat(
                        WORKLOADS.stream()
                                .map(workload -> Sides.ALL
                                        .throughput(workload.name(), workload.title(), workload.start())
                                        .warmupTimes(workload.warmupFactor())
                                        .targets(times(workload.must()), times(workload.goal()))
                                        .in(MESSAGING)),
                        others().stream())
                .toList();
    }

    private static List<Row> others() {
        return List.of(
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
                        .targets(figure(4), figure(2)),
                Sides.DEFAULTS
                        .probe("idle-cpu", "CPU when idle, of one core", Unit.PERCENT, Idle::cpuPercent)
                        .targets(figure(0.5), NONE));
    }
}
