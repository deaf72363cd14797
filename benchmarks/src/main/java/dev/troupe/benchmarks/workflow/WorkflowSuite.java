package dev.troupe.benchmarks.workflow;

import static dev.troupe.benchmarks.durable.Loads.CALLERS;
import static dev.troupe.benchmarks.durable.Loads.check;
import static dev.troupe.benchmarks.harness.Target.figure;
import static dev.troupe.benchmarks.harness.Target.times;

import dev.troupe.ActorSystem;
import dev.troupe.benchmarks.durable.Loads;
import dev.troupe.benchmarks.durable.PostgresSuite;
import dev.troupe.benchmarks.durable.Scratch;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.harness.Workload;
import dev.troupe.benchmarks.workflow.TroupeChain.Shape;
import dev.troupe.durable.Durable;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Workflows;
import java.lang.management.ManagementFactory;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Workflows on a scratch PostgreSQL server, with every commit synced. */
public final class WorkflowSuite extends PostgresSuite {
    private static final long BATCH_NANOS = 1_000_000_000;
    private static final int SLEEPERS = 1_000_000;
    private static final int STORED_RUNS = 30_000;

    @Override
    public String name() {
        return "workflow";
    }

    @Override
    public List<Row> rows() {
        return List.of(
                beside("five-steps", "Five-step runs, 256 at a time", CALLERS).targets(times(10), times(15)),
                beside("five-steps-alone", "Five-step runs, one at a time", 1),
                tenfold("long-run", "Steps of a 1,000-step run, beside those of a 100-step run", Shape.STEPS, 1000, 1),
                tenfold("long-runs", "The same, 64 runs at a time", Shape.STEPS, 1000, 64),
                tenfold(
                        "longer-run",
                        "Steps of a 10,000-step run, beside those of a 1,000-step run",
                        Shape.STEPS,
                        10_000,
                        1),
                tenfold(
                        "sleeps",
                        "Sleeps of a 1,000-sleep run, beside those of a 100-sleep run, 64 runs at a time",
                        Shape.SLEEPS,
                        1000,
                        64),
                tenfold(
                        "signals",
                        "Signals to a 10,000-signal run, beside those to a 1,000-signal run",
                        Shape.SIGNALS,
                        10_000,
                        1),
                tenfold(
                        "forks",
                        "Forks of a 10,000-fork run, beside those of a 1,000-fork run",
                        Shape.FORKS,
                        10_000,
                        1),
                tenfold(
                        "children",
                        "Children of a run with 10,000 at once, beside those of one with 1,000",
                        Shape.CHILDREN,
                        10_000,
                        1),
                tenfold(
                        "children-in-turn",
                        "Children of a run with 3,000 in a row, beside those of one with 300",
                        Shape.CHILDREN_IN_TURN,
                        3000,
                        1),
                Row.of(
                                "disk",
                                "Disk for a finished five-step run, after VACUUM FULL",
                                Unit.BYTES,
                                List.of(new Contender.Once("troupe", _ -> diskPerRun())))
                        .targets(figure(1100), figure(600)),
                Row.of(
                                "sleepers",
                                "A million sleeping runs started in a 512 MB heap",
                                Unit.PER_SECOND,
                                List.of(new Contender.Once("troupe", _ -> sleepers())))
                        .jvm("-Xms512m", "-Xmx512m"));
    }

    private static Row beside(String name, String title, int callers) {
        return Row.of(
                        name,
                        title,
                        Unit.PER_SECOND,
                        List.of(
                                chains(
                                        "troupe",
                                        scratch -> new TroupeChain(scratch.store(), Shape.STEPS),
                                        callers,
                                        5,
                                        1),
                                chains("dbos-10", scratch -> new DbosChain(scratch.url(), 10), callers, 5, 1),
                                chains("dbos-40", scratch -> new DbosChain(scratch.url(), 40), callers, 5, 1)))
                .warmupTimes(8);
    }

    /** A ratio of 1 means that ten times the calls cost ten times as much. */
    private static Row tenfold(String name, String title, Shape shape, int steps, int callers) {
        Function<Scratch, Chain> open = scratch -> new TroupeChain(scratch.store(), shape);
        return Row.of(
                        name,
                        title,
                        Unit.PER_SECOND,
                        List.of(
                                chains("troupe", open, callers, steps, steps),
                                chains("troupe-tenth", open, callers, steps / 10, steps / 10)))
                .warmupTimes(4);
    }

    private static Contender chains(String name, Function<Scratch, Chain> open, int callers, int steps, int worth) {
        return new Contender.Repeated(name, () -> {
            var scratch = new Scratch(true);
            Chain chain = open.apply(scratch);
            Workload running = () -> {
                var runs = new LongAdder();
                long end = System.nanoTime() + BATCH_NANOS;
                Loads.inParallel(callers, _ -> {
                    var random = ThreadLocalRandom.current();
                    do {
                        check(chain.run(new UUID(random.nextLong(), random.nextLong()).toString(), steps), steps);
                        runs.increment();
                    } while (System.nanoTime() < end);
                });
                return runs.sum() * worth;
            };
            return running.closing(chain).closing(scratch);
        });
    }

    private static double diskPerRun() throws Exception {
        try (var scratch = new Scratch(true)) {
            try (Chain chain = new TroupeChain(scratch.store(), Shape.STEPS)) {
                Loads.each(STORED_RUNS, _ -> check(chain.run(UUID.randomUUID().toString(), 5), 5));
            }
            try (var connection = DriverManager.getConnection(scratch.url());
                    var statement = connection.createStatement()) {
                statement.execute("VACUUM FULL");
                var size = statement.executeQuery("""
                        SELECT sum(pg_total_relation_size(oid)) FROM pg_class
                        WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace""");
                size.next();
                return size.getDouble(1) / STORED_RUNS;
            }
        }
    }

    /** Starts the runs, checks that all are waiting, and that the oldest still answer. */
    private static double sleepers() throws Exception {
        try (var scratch = new Scratch(true);
                var system = ActorSystem.create("bench")) {
            Workflows<String, String> naps = Workflows.register(
                    Durable.open(system, scratch.store()), "nap", String.class, String.class, (flow, input) -> {
                        flow.sleep("nap", Duration.ofDays(1));
                        return input;
                    });
            double rate = Loads.rate(SLEEPERS, () -> Loads.each(SLEEPERS, id -> naps.start(id, Loads.TEXT)));
            System.gc();
            long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            System.out.println("Heap in use after the last start: " + (used >> 20) + " MiB");
            check(Objects.requireNonNull(naps.count().get(RunState.WAITING)), SLEEPERS);
            Loads.each(1000, id -> naps.get(id).cancel());
            check(Objects.requireNonNull(naps.count().get(RunState.CANCELLED)), 1000);
            return rate;
        }
    }
}
