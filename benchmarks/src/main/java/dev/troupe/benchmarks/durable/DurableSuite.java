package dev.troupe.benchmarks.durable;

import static dev.troupe.benchmarks.durable.Loads.CALLERS;
import static dev.troupe.benchmarks.durable.Loads.TEXT;
import static dev.troupe.benchmarks.durable.TroupeCounters.TYPE;
import static dev.troupe.benchmarks.harness.Target.times;

import dev.troupe.ActorSystem;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.harness.Workload;
import dev.troupe.durable.Durable;
import dev.troupe.durable.EntityType;
import dev.troupe.fixtures.ScratchPostgres;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Durable actors with every commit synced. A call stores one event of 64 characters. */
public abstract sealed class DurableSuite implements Suite {
    private static final int MILLION = 1_000_000;

    /** Beside Pekko Persistence JDBC, on one scratch server. */
    public static final class OnPostgres extends DurableSuite {
        private @Nullable ScratchPostgres server;

        public OnPostgres() {
            super(true);
        }

        @Override
        public List<String> start() {
            server = ScratchPostgres.start();
            return List.of("-D" + Scratch.SERVER + "=" + server.url());
        }

        @Override
        public void stop() {
            if (server != null) {
                server.close();
            }
        }
    }

    /** Beside plain batched inserts, which are the limit. */
    public static final class OnSqlite extends DurableSuite {
        public OnSqlite() {
            super(false);
        }
    }

    private interface Load {
        Workload on(Scratch scratch) throws Exception;
    }

    private final boolean postgres;

    private DurableSuite(boolean postgres) {
        this.postgres = postgres;
    }

    @Override
    public String name() {
        return postgres ? "durable" : "sqlite";
    }

    @Override
    public List<Row> rows() {
        Function<TroupeCounters, Loads.Call> ask = counters -> entity -> counters.add(entity, TEXT, 1);
        Function<TroupeCounters, Loads.Call> withId = counters -> entity -> counters.entities
                .get(entity)
                .withId(new UUID(
                                ThreadLocalRandom.current().nextLong(),
                                ThreadLocalRandom.current().nextLong())
                        .toString())
                .<Long>ask(reply -> new TroupeCounters.Add(TEXT, 1, reply));
        Function<TroupeCounters, Loads.Call> tell =
                counters -> entity -> counters.entities.get(entity).tell(new TroupeCounters.Note(TEXT));
        return List.of(
                aimed(calls("spread", "256 entities, 256 callers", CALLERS, CALLERS, ask), 2, 3),
                aimed(calls("hot", "One entity, 256 callers", 1, CALLERS, ask), 20, 50),
                aimed(calls("serial", "One entity, one caller", 1, 1, ask), 1.3, 2),
                aimed(calls("ids", "Asks with a random id, beside the first row", CALLERS, CALLERS, withId), 0.8, 1.5),
                aimed(calls("tells", "Stored tells, beside the first row", CALLERS, CALLERS, tell), 0.8, 1.5),
                aimed(
                        restart(
                                "recovery",
                                "Recovery of a million events, with no snapshot",
                                open -> Loads.recovery(open, MILLION)),
                        2,
                        4),
                aimed(restart("waking", "Waking 100,000 entities", open -> Loads.waking(open, 100_000)), 2, 4),
                Row.of(
                                "projected",
                                "The first row, with a projection that keeps up",
                                Unit.PER_SECOND,
                                List.of(repeated("troupe", Projections::followed)))
                        .warmupTimes(8),
                small(
                        "catch-up",
                        "A new projection reads 100,000 events",
                        scratch -> Projections.catchUp(scratch, 100_000)),
                small(
                        "catch-up-tenfold",
                        "A new projection reads a million events",
                        scratch -> Projections.catchUp(scratch, MILLION)),
                small("million", "A million entities in a 512 MB heap", DurableSuite::million),
                small(
                        "backlog",
                        "A million stored messages for 1,000 entities, in 512 MB",
                        scratch -> backlog(scratch, 1000)),
                small(
                        "backlog-wide",
                        "A million stored messages for a million entities, in 512 MB",
                        scratch -> backlog(scratch, MILLION)));
    }

    private Row aimed(Row row, double must, double goal) {
        return postgres ? row.targets(times(must), times(goal)) : row;
    }

    private Row calls(String name, String title, int entities, int callers, Function<TroupeCounters, Loads.Call> call) {
        Contender troupe = repeated("troupe", scratch -> {
            var counters = new TroupeCounters(scratch.store(), TYPE);
            return Loads.calls(counters, entities, callers, call.apply(counters));
        });
        Contender pekko = repeated("pekko-jdbc", scratch -> {
            var counters = new PekkoCounters(scratch.url());
            return Loads.calls(counters, entities, callers, entity -> counters.add(entity, TEXT, 1));
        });
        Contender inserts = repeated("plain-inserts", scratch -> Loads.inserts(scratch.url(), entities, callers));
        return Row.of(name, title, Unit.PER_SECOND, List.of(troupe, postgres ? pekko : inserts))
                .warmupTimes(8);
    }

    private Row restart(String name, String title, ToDoubleFunction<Supplier<Counters>> load) {
        EntityType<TroupeCounters.Command> noSnapshots =
                TYPE.snapshotEvery(Integer.MAX_VALUE).snapshotEvery(Duration.ofDays(1));
        Contender troupe =
                once("troupe", scratch -> load.applyAsDouble(() -> new TroupeCounters(scratch.store(), noSnapshots)));
        Contender pekko = once("pekko-jdbc", scratch -> load.applyAsDouble(() -> new PekkoCounters(scratch.url())));
        return Row.of(name, title, Unit.PER_SECOND, postgres ? List.of(troupe, pekko) : List.of(troupe));
    }

    private Row small(String name, String title, ToDoubleFunction<Scratch> load) {
        return Row.of(name, title, Unit.PER_SECOND, List.of(once("troupe", load)))
                .jvm("-Xms512m", "-Xmx512m");
    }

    private Contender repeated(String name, Load load) {
        return new Contender.Repeated(name, () -> {
            var scratch = new Scratch(postgres);
            return load.on(scratch).closing(scratch);
        });
    }

    private Contender once(String name, ToDoubleFunction<Scratch> load) {
        return new Contender.Once(name, _ -> {
            try (var scratch = new Scratch(postgres)) {
                return load.applyAsDouble(scratch);
            }
        });
    }

    private static double million(Scratch scratch) {
        try (var counters = new TroupeCounters(scratch.store(), TYPE)) {
            return Loads.rate(
                    MILLION, () -> Loads.each(MILLION, entity -> Loads.check(counters.add(entity, TEXT, 1), 1)));
        }
    }

    /** Stores the messages while nothing handles them, and times how the next open works them off unprompted. */
    private static double backlog(Scratch scratch, int entities) {
        try (var system = ActorSystem.create("loader")) {
            Iterable<Map.Entry<String, TroupeCounters.Note>> messages = () -> IntStream.range(0, MILLION)
                    .mapToObj(i -> Map.entry("e" + i % entities, new TroupeCounters.Note(TEXT)))
                    .iterator();
            Durable.open(system, scratch.store()).client(TYPE).tellAll(messages);
        }
        try (var counters = new TroupeCounters(scratch.store(), TYPE)) {
            double rate = Loads.rate(MILLION, () -> {
                while (counters.handled() < MILLION) {
                    LockSupport.parkNanos(200_000_000);
                }
            });
            Loads.each(1000, entity -> Loads.check(counters.count(entity), MILLION / entities));
            return rate;
        }
    }
}
