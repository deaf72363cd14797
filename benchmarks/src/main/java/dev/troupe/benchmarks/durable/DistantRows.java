package dev.troupe.benchmarks.durable;

import static dev.troupe.benchmarks.durable.Loads.CALLERS;
import static dev.troupe.benchmarks.durable.Loads.TEXT;
import static dev.troupe.benchmarks.durable.Loads.check;
import static dev.troupe.benchmarks.durable.TroupeCounters.TYPE;
import static dev.troupe.benchmarks.harness.Target.figure;

import dev.troupe.ActorSystem;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;

/** Durable actors on a {@link DistantDatabase}. */
public final class DistantRows {
    private static final int COMMITS = 10_000;
    private static final int IDLE_TYPES = 20;
    private static final Duration IDLE_TIME = Duration.ofSeconds(5);

    private DistantRows() {}

    public static List<Row> rows() {
        Contender withId = calls(
                "troupe",
                1,
                DistantRows::troupe,
                (counters, entity) -> counters.entities
                        .get(entity)
                        .withId(UUID.randomUUID().toString())
                        .<Long>ask(reply -> new TroupeCounters.Add(TEXT, 1, reply)));
        return List.of(
                asks("ask", "Ask, one caller", 1).targets(figure(1.3), figure(1.1)),
                Row.of("ask-id", "Ask with an id, to a live entity", Unit.ROUND_TRIPS, List.of(withId))
                        .targets(figure(1.4), figure(1.1))
                        .warmupTimes(6),
                asks("asks", "Ask, 256 callers", CALLERS).targets(figure(1.8), figure(1.3)),
                Row.of(
                                "catch-up",
                                "A projection catches up on one-event commits",
                                Unit.PER_SECOND,
                                List.of(new Contender.Once("troupe", _ -> {
                                    var _ = catchUp(); // the warm-up, on a database of its own
                                    return catchUp();
                                })))
                        .targets(figure(30_000), figure(100_000)),
                Row.of(
                                "idle",
                                "What an idle node of a cluster with 20 types reads in a second",
                                Unit.BYTES,
                                List.of(new Contender.Once("troupe", _ -> idle())))
                        .targets(figure(20_000), figure(2_000)));
    }

    private static TroupeCounters troupe(String url) {
        return new TroupeCounters(Store.postgres(url), TYPE);
    }

    private static Row asks(String name, String title, int callers) {
        ToLongBiFunction<Counters, String> add = (counters, entity) -> counters.add(entity, TEXT, 1);
        return Row.of(
                        name,
                        title,
                        Unit.ROUND_TRIPS,
                        List.of(
                                calls("troupe", callers, DistantRows::troupe, add),
                                calls("pekko-jdbc", callers, PekkoCounters::new, add)))
                .warmupTimes(6);
    }

    private static <C extends Counters> Contender calls(
            String name, int callers, Function<String, C> open, ToLongBiFunction<? super C, String> call) {
        return new Contender.Once(name, timing -> {
            try (var database = new DistantDatabase();
                    C counters = open.apply(database.url())) {
                var made = new long[CALLERS];
                return database.roundTrips(
                        callers, timing, caller -> check(call.applyAsLong(counters, "e" + caller), ++made[caller]));
            }
        });
    }

    /** The events are stored next to the database, and read from afar. */
    private static double catchUp() throws Exception {
        try (var database = new DistantDatabase()) {
            try (var near = troupe(database.scratch.url())) {
                for (int i = 0; i < COMMITS; i++) {
                    near.add("e" + i % CALLERS, TEXT, 1);
                }
            }
            try (var far = troupe(database.url())) {
                var seen = new AtomicLong();
                return Loads.rate(COMMITS, () -> {
                    far.durable
                            .projectOnDisk("count", TYPE, TroupeCounters.Added.class, _ -> seen.incrementAndGet())
                            .awaitCaughtUp(Duration.ofMinutes(5));
                    check(seen.get(), COMMITS);
                });
            }
        }
    }

    private static double idle() throws Exception {
        try (var database = new DistantDatabase();
                var system = ActorSystem.create("bench")) {
            var cluster = Cluster.join(
                    system, Store.postgres(database.url()), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            for (int i = 0; i < IDLE_TYPES; i++) {
                EntityType<TroupeCounters.Command> type = TroupeCounters.type("counter-" + i);
                check(
                        cluster.durable()
                                .entities(type)
                                .get("e")
                                .<Long>ask(reply -> new TroupeCounters.Add(TEXT, 1, reply)),
                        1);
            }
            Thread.sleep(Duration.ofSeconds(2));
            long before = database.proxy.replyBytes();
            Thread.sleep(IDLE_TIME);
            return (double) (database.proxy.replyBytes() - before) / IDLE_TIME.toSeconds();
        }
    }
}
