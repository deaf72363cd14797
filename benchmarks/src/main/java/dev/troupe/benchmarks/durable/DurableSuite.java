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
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Durable actors with every commit synced. A call stores one event of 64 characters. */
public abstract sealed class DurableSuite implements Suite {
    private static final int MILLION = 1_000_000;
    private static final int CARGO_CALLERS = 16;
    private static final EntityType<TroupeCounters.Command> NO_SNAPSHOTS =
            TYPE.snapshotEvery(Integer.MAX_VALUE).snapshotEvery(Duration.ofDays(1));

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
        return Stream.of(headline(), tenfold(), sizes(), timers(), openings(), tables(), large())
                .flatMap(List::stream)
                .toList();
    }

    private List<Row> headline() {
        return List.of(
                aimed(calls("spread", "256 entities, 256 callers", CALLERS, CALLERS, DurableSuite::ask), 3, 4),
                aimed(calls("hot", "One entity, 256 callers", 1, CALLERS, DurableSuite::ask), 20, 50),
                aimed(calls("serial", "One entity, one caller", 1, 1, DurableSuite::ask), 1.3, 2),
                aimed(
                        calls(
                                "ids",
                                "Asks with a random id, beside the first row",
                                CALLERS,
                                CALLERS,
                                DurableSuite::withId),
                        1.5,
                        3),
                aimed(
                        calls("tells", "Stored tells, beside the first row", CALLERS, CALLERS, DurableSuite::tell),
                        1.5,
                        3),
                aimed(
                        restart(
                                "recovery",
                                "Recovery of a million events, with no snapshot",
                                Unit.PER_SECOND,
                                open -> Loads.recovery(open, MILLION)),
                        2,
                        4),
                aimed(
                        restart(
                                "waking",
                                "Waking 100,000 entities",
                                Unit.PER_SECOND,
                                open -> Loads.waking(open, 100_000)),
                        2,
                        4));
    }

    private List<Row> tenfold() {
        int many = 10 * CALLERS;
        return List.of(
                calls("spread-tenfold", "2,560 entities, 2,560 callers", many, many, DurableSuite::ask),
                calls("ids-tenfold", "The same, with a random id", many, many, DurableSuite::withId),
                calls("tells-tenfold", "The same, as stored tells", many, many, DurableSuite::tell),
                Row.of(
                        "recovery-tenfold",
                        "Recovery of 10 million events, with no snapshot",
                        Unit.PER_SECOND,
                        List.of(once(
                                "troupe",
                                scratch -> Loads.recovery(
                                        () -> new TroupeCounters(scratch.store(), NO_SNAPSHOTS), 10 * MILLION)))));
    }

    private List<Row> sizes() {
        var rows = new ArrayList<Row>();
        for (String kind : List.of("text", "records")) {
            IntFunction<Cargo> cargo = kind.equals("text") ? Cargo::ofText : Cargo::ofRecords;
            rows.addAll(cargo(kind, "100 B", () -> cargo.apply(100)));
            rows.addAll(cargo(kind, "10 kB", () -> cargo.apply(10_000)));
            rows.addAll(cargo(kind, "1 MB", () -> cargo.apply(MILLION)));
            rows.add(Row.of(
                    "replay-" + kind,
                    "Recovery of 50 events of 1 MB of " + kind,
                    Unit.PER_SECOND,
                    sides((side, open) ->
                            once(side, scratch -> Loads.replay(() -> open.apply(scratch), cargo.apply(MILLION), 50)))));
        }
        rows.add(snapshots("snapshots", "100 kB", 100_000));
        rows.add(snapshots("snapshots-tenfold", "1 MB", MILLION));
        return rows;
    }

    private List<Row> cargo(String kind, String size, Supplier<Cargo> make) {
        String name = kind + "-" + size.replace(" ", "").toLowerCase(Locale.ROOT);
        List<Contender> asks = sides((side, open) -> repeated(side, scratch -> {
            Holds holds = open.apply(scratch);
            Cargo cargo = make.get();
            return Loads.calls(holds, CARGO_CALLERS, CARGO_CALLERS, entity -> holds.load(entity, cargo));
        }));
        Contender tells = repeated("troupe", scratch -> {
            var holds = new TroupeHolds(scratch.store());
            Cargo cargo = make.get();
            return Loads.calls(holds, CARGO_CALLERS, CARGO_CALLERS, entity -> holds.ship(entity, cargo));
        });
        return List.of(
                Row.of(name, "Events of " + size + " of " + kind + ", 16 callers", Unit.PER_SECOND, asks)
                        .warmupTimes(3),
                Row.of(
                                "mail-" + name,
                                "The same, each from a stored tell of that size",
                                Unit.PER_SECOND,
                                List.of(tells))
                        .warmupTimes(3));
    }

    private Row snapshots(String name, String size, int bytes) {
        List<Contender> sides = sides((side, open) -> repeated(side, scratch -> {
            Holds holds = open.apply(scratch);
            Cargo state = Cargo.ofRecords(bytes);
            Loads.each(CARGO_CALLERS, entity -> holds.load(entity, state));
            return Loads.calls(holds, CARGO_CALLERS, CALLERS, entity -> holds.load(entity, Cargo.NONE));
        }));
        return Row.of(name, "16 entities with states of " + size + ", saved every 1,000 events", Unit.PER_SECOND, sides)
                .warmupTimes(3);
    }

    private List<Contender> sides(BiFunction<String, Function<Scratch, Holds>, Contender> side) {
        return beside(
                side.apply("troupe", scratch -> new TroupeHolds(scratch.store())),
                side.apply("pekko-jdbc", scratch -> new PekkoHolds(scratch.url())));
    }

    private List<Contender> beside(Contender troupe, Contender pekko) {
        return postgres ? List.of(troupe, pekko) : List.of(troupe);
    }

    private List<Row> timers() {
        return List.of(
                timers("alarms", "Stored timers set and fired: one in each of 5,000 entities", 5_000, 1),
                timers("alarms-tenfold", "The same in 50,000 entities", 50_000, 1),
                timers("agenda", "Stored timers set and fired: 5,000 in one entity", 1, 5_000),
                timers("agenda-tenfold", "The same with 50,000", 1, 50_000));
    }

    private Row timers(String name, String title, int entities, int each) {
        Contender troupe = repeated("troupe", scratch -> {
            var reminders = new Reminders(scratch.store());
            Workload rounds = () -> reminders.round(entities, each);
            return rounds.closing(reminders);
        });
        return Row.of(name, title, Unit.PER_SECOND, List.of(troupe)).warmupTimes(3);
    }

    private List<Row> openings() {
        return List.of(
                restart(
                        "open",
                        "From a cold JVM and an empty store to a first stored call",
                        Unit.MILLISECONDS,
                        open -> Loads.opening(open, 0)),
                restart(
                        "reopen",
                        "The same in a warm JVM, on 5,000 entities of 10 events",
                        Unit.MILLISECONDS,
                        open -> Loads.opening(open, 5_000)),
                restart(
                        "reopen-tenfold",
                        "The same on 50,000 entities",
                        Unit.MILLISECONDS,
                        open -> Loads.opening(open, 50_000)));
    }

    private List<Row> tables() {
        return postgres
                ? List.of(
                        aimed(
                                table(
                                        "table",
                                        "An exactly-once projection copies 100,000 events into a table",
                                        100_000),
                                2,
                                10),
                        table("table-tenfold", "The same with a million events", MILLION))
                : List.of();
    }

    private Row table(String name, String title, int events) {
        Contender troupe = once("troupe", scratch -> ProjectedTable.troupe(scratch, events));
        Contender pekko = once("pekko-projection", scratch -> ProjectedTable.pekko(scratch, events));
        return Row.of(name, title, Unit.PER_SECOND, List.of(troupe, pekko));
    }

    private List<Row> large() {
        return List.of(
                aimed(
                        Row.of(
                                        "projected",
                                        "The first row, with a projection that keeps up, beside Pekko with none",
                                        Unit.PER_SECOND,
                                        beside(repeated("troupe", Projections::followed), pekkoCalls(CALLERS, CALLERS)))
                                .warmupTimes(8),
                        2,
                        3),
                catchUp("catch-up", "A new projection reads 100,000 events", 100_000),
                catchUp("catch-up-tenfold", "A new projection reads a million events", MILLION),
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

    private static void ask(TroupeCounters counters, String entity) {
        counters.add(entity, TEXT, 1);
    }

    private static void withId(TroupeCounters counters, String entity) {
        var random = ThreadLocalRandom.current();
        String id = new UUID(random.nextLong(), random.nextLong()).toString();
        counters.entities.get(entity).withId(id).<Long>ask(reply -> new TroupeCounters.Add(TEXT, 1, reply));
    }

    private static void tell(TroupeCounters counters, String entity) {
        counters.entities.get(entity).tell(new TroupeCounters.Note(TEXT));
    }

    private Row aimed(Row row, double must, double goal) {
        return postgres ? row.targets(times(must), times(goal)) : row;
    }

    private Row calls(String name, String title, int entities, int callers, BiConsumer<TroupeCounters, String> call) {
        Contender troupe = repeated("troupe", scratch -> {
            var counters = new TroupeCounters(scratch.store(), TYPE);
            return Loads.calls(counters, entities, callers, entity -> call.accept(counters, entity));
        });
        Contender inserts = repeated("plain-inserts", scratch -> Loads.inserts(scratch.url(), entities, callers));
        return Row.of(name, title, Unit.PER_SECOND, List.of(troupe, postgres ? pekkoCalls(entities, callers) : inserts))
                .warmupTimes(8);
    }

    private Contender pekkoCalls(int entities, int callers) {
        return repeated("pekko-jdbc", scratch -> {
            var counters = new PekkoCounters(scratch.url());
            return Loads.calls(counters, entities, callers, entity -> counters.add(entity, TEXT, 1));
        });
    }

    private Row catchUp(String name, String title, int events) {
        Contender troupe = once("troupe", scratch -> Projections.catchUp(scratch, events));
        Contender pekko = once("pekko-jdbc", scratch -> Projections.catchUpByTag(scratch, events));
        return Row.of(name, title, Unit.PER_SECOND, beside(troupe, pekko)).jvm("-Xms512m", "-Xmx512m");
    }

    private Row restart(String name, String title, Unit unit, ToDoubleFunction<Supplier<Counters>> load) {
        Contender troupe =
                once("troupe", scratch -> load.applyAsDouble(() -> new TroupeCounters(scratch.store(), NO_SNAPSHOTS)));
        Contender pekko = once("pekko-jdbc", scratch -> load.applyAsDouble(() -> new PekkoCounters(scratch.url())));
        return Row.of(name, title, unit, beside(troupe, pekko));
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
