package dev.troupe.benchmarks.features;

import static dev.troupe.benchmarks.harness.Target.NONE;
import static dev.troupe.benchmarks.harness.Target.times;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Setup;
import dev.troupe.benchmarks.engine.Sides;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** No feature should be slower than Pekko's, or get slower with size. Each runs at a usual size and at ten times that. */
public final class Features implements Suite {
    private static final Row.Group USUAL = new Row.Group("usual", times(1), NONE);
    private static final Row.Group TENFOLD = new Row.Group("tenfold", times(1), NONE);
    private static final Row.Group SAVINA = new Row.Group("savina", times(1), NONE);
    private static final Row.Group PATTERNS = new Row.Group("patterns", times(1), NONE);
    private static final Row.Group LATENCY = new Row.Group("latency", times(1), NONE);

    /** Every other row must only be level with Pekko. */
    private static final Set<String> AIMING_HIGHER = Set.of("restarts", "pipe", "philosophers", "big", "chameneos");

    private interface Sized {
        Workload make(Engine engine, int size);
    }

    @Override
    public String name() {
        return "features";
    }

    @Override
    public List<Row> rows() {
        return Stream.of(
                        features("", 1).map(row -> row.in(USUAL)),
                        features("-x10", 10).map(row -> row.in(TENFOLD)),
                        savina().map(row -> row.in(SAVINA)),
                        patterns().map(row -> row.in(PATTERNS)),
                        Stream.of(latency(10, 50), latency(10, 99), latency(100, 50), latency(100, 99))
                                .map(row -> row.in(LATENCY)))
                .flatMap(rows -> rows)
                .map(Features::withTargets)
                .toList();
    }

    private static Row withTargets(Row row) {
        return AIMING_HIGHER.contains(row.name())
                ? row.targets(times(1.5), times(2))
                : row.targets(times(1), row.name().equals("p99-at-10k") ? times(2) : NONE);
    }

    private static Stream<Row> features(String suffix, int scale) {
        return Stream.of(
                sized(
                        "timers-fire" + suffix,
                        "Timers that fire, # in one actor",
                        10_000 * scale,
                        InActor::firingTimers),
                sized("timers-reset" + suffix, "Timers set again, # in one actor", 1000 * scale, InActor::resetTimers),
                sized("stash" + suffix, "Stash and unstash # messages", 1000 * scale, InActor::stash),
                sized("watch" + suffix, "Watch # children until they stop", 10_000 * scale, InActor::watch)
                        .warmupTimes(2),
                sized("pipe" + suffix, "Pipes, # in flight", 1000 * scale, InActor::pipe)
                        .warmupTimes(2),
                sized("restarts" + suffix, "Crash and restart, # actors", 100 * scale, InActor::restarts)
                        .warmupTimes(2)
                        .jvm("-Dorg.slf4j.simpleLogger.defaultLogLevel=off"),
                sized("round-robin" + suffix, "Round-robin pool of #", 8 * scale, Routes::roundRobin),
                sized("hash-pool" + suffix, "Consistent-hash pool of #", 8 * scale, Routes::consistentHash),
                sized("topic" + suffix, "Topic with # subscribers, deliveries", 100 * scale, Routes::topic),
                sized("entities" + suffix, "Tells to # live entities", 10_000 * scale, Routes::entities),
                sized("ask-async" + suffix, "askAsync, # in flight", 1000 * scale, AskFlows::async)
                        .warmupTimes(2),
                sized("ask-chain" + suffix, "Asks along a chain of # actors", 4 * scale, AskFlows::chain),
                Sides.DEFAULTS.probe(
                        "start-up" + suffix,
                        title("Cold start of a system and # actors", 1000 * scale),
                        Unit.MILLISECONDS,
                        (setup, _) -> startUpMillis(setup, 1000 * scale)));
    }

    private static Stream<Row> savina() {
        return Stream.of(
                sized("philosophers", "Dining philosophers, #: meals", 20, Philosophers::new),
                sized("bank", "Bank of # accounts: transfers", 1000, Bank::new),
                sized("big", "Big, # actors: pings", 120, Big::new),
                sized("chameneos", "Chameneos, #: meetings", 100, Chameneos::new),
                sized("barber", "Sleeping barber, # seats: haircuts", 100, Barber::new)
                        .warmupTimes(2),
                Sides.ALL.throughput("n-queens", "12 queens: searches", Queens::new));
    }

    private static Stream<Row> patterns() {
        return Stream.of(
                sized("scatter-gather", "Scatter and gather over # shards: requests", 16, ScatterGather::new)
                        .warmupTimes(3),
                sized("word-count", "Word count, # counters: words", 16, WordCount::new),
                sized("life", "Game of Life, # cells: generations of a cell", 1024, Life::new));
    }

    private static Row latency(int thousandsPerSecond, int percentile) {
        return Sides.ALL.probe(
                "p" + percentile + "-at-" + thousandsPerSecond + "k",
                "Two hops at " + thousandsPerSecond + "k arrivals/s, p" + percentile,
                Unit.MICROSECONDS,
                (setup, timing) -> Arrivals.latencyNanos(setup, timing, thousandsPerSecond * 1000)
                                .getValueAtPercentile(percentile)
                        / 1e3);
    }

    private static Row sized(String name, String title, int size, Sized workload) {
        return Sides.ALL.throughput(name, title(title, size), engine -> workload.make(engine, size));
    }

    private static String title(String pattern, int size) {
        return pattern.replace("#", String.format(Locale.ROOT, "%,d", size));
    }

    /** From before the first class of the runtime is loaded until every actor has handled a message. */
    private static double startUpMillis(Setup setup, int actors) throws InterruptedException {
        long start = System.nanoTime();
        try (Engine engine = setup.start()) {
            engine.spawnBare(actors);
            return (System.nanoTime() - start) / 1e6;
        }
    }
}
