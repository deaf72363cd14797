package dev.troupe.benchmarks.durable;

import static dev.troupe.benchmarks.durable.Loads.CALLERS;
import static dev.troupe.benchmarks.durable.Loads.TEXT;

import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Target;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.durable.EntityType;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** State actors and indexes on PostgreSQL, with every commit synced. A call stores a state with 64 characters. */
public final class StateSuite extends PostgresSuite {
    private static final int PAGE = 100;
    private static final int KEYS = 100;

    public StateSuite() {}

    @Override
    public String name() {
        return "state";
    }

    @Override
    public List<Row> rows() {
        Contender plain = calls("no-index", scratch -> new TroupeTwins(scratch.store(), TroupeTwins.TYPE));
        return List.of(
                writes(
                                "states",
                                "State actors, 256 entities",
                                TroupeTwins.TYPE,
                                calls("pekko-jdbc", scratch -> new PekkoTwins(scratch.url())))
                        .targets(Target.times(5), Target.times(10)),
                writes(
                        "key-stays",
                        "With an index whose key stays, beside no index",
                        indexed(twin -> twin.text()),
                        plain),
                writes(
                        "key-changes",
                        "With an index whose key changes at every write, beside no index",
                        indexed(twin -> "k" + twin.count() % KEYS),
                        plain),
                finds("find", "A page of 100 from find among a million entities, p50", 1_000_000)
                        .targets(Target.figure(5), Target.figure(1)),
                Row.of(
                                "fill",
                                "A new index fills over a million entities, in 512 MB",
                                Unit.PER_SECOND,
                                List.of(once(scratch -> fill(scratch, 1_000_000))))
                        .jvm("-Xms512m", "-Xmx512m"));
    }

    private static EntityType<TroupeTwins.Put> indexed(Function<TroupeTwins.Twin, @Nullable String> key) {
        return TroupeTwins.TYPE.index("key", TroupeTwins.Twin.class, key);
    }

    private static Row writes(String name, String title, EntityType<TroupeTwins.Put> type, Contender other) {
        return Row.of(
                        name,
                        title,
                        Unit.PER_SECOND,
                        List.of(calls("troupe", scratch -> new TroupeTwins(scratch.store(), type)), other))
                .warmupTimes(8);
    }

    private static Contender calls(String name, Function<Scratch, Counters> open) {
        return new Contender.Repeated(name, () -> {
            var scratch = new Scratch(true);
            Counters twins = open.apply(scratch);
            return Loads.calls(twins, CALLERS, CALLERS, entity -> twins.add(entity, TEXT, 1))
                    .closing(scratch);
        });
    }

    private static Contender once(ToDoubleFunction<Scratch> load) {
        return new Contender.Once("troupe", _ -> {
            try (var scratch = new Scratch(true)) {
                return load.applyAsDouble(scratch);
            }
        });
    }

    private static void populate(TroupeTwins twins, int entities) {
        twins.populate(entities, n -> "k" + n % KEYS);
    }

    private static Row finds(String name, String title, int entities) {
        return Row.of(name, title, Unit.MILLISECONDS, List.of(once(scratch -> {
            try (var twins = new TroupeTwins(scratch.store(), indexed(TroupeTwins.Twin::text))) {
                populate(twins, entities);
                var random = new Random(1);
                double[] millis = new double[2001];
                for (int i = 0; i < millis.length; i++) {
                    long start = System.nanoTime();
                    Loads.check(
                            twins.entities
                                    .find(
                                            "key",
                                            "k" + random.nextInt(KEYS),
                                            "e" + random.nextInt(1, 9) + random.nextInt(10_000),
                                            PAGE)
                                    .size(),
                            PAGE);
                    millis[i] = (System.nanoTime() - start) / 1e6;
                }
                Arrays.sort(millis);
                return millis[millis.length / 2];
            }
        })));
    }

    private static double fill(Scratch scratch, int entities) {
        try (var twins = new TroupeTwins(scratch.store(), TroupeTwins.TYPE)) {
            populate(twins, entities);
        }
        try (var twins = new TroupeTwins(scratch.store(), indexed(TroupeTwins.Twin::text))) {
            double rate = Loads.rate(entities, () -> twins.entities.awaitIndex("key", Duration.ofMinutes(10)));
            Loads.check(twins.entities.countRange("key", "", "l"), entities);
            return rate;
        }
    }
}
