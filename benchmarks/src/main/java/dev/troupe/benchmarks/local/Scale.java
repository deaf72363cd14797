package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Setup;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Unit;
import java.util.List;

/**
 * Troupe with very many actors, beside itself with a tenth of them. The figures are per actor, so a ratio near 1 means
 * that the cost grows linearly.
 */
public final class Scale implements Suite {
    private static final int WARMUP_ACTORS = 100_000;

    private interface Cost {
        double perActor(int actors) throws Exception;
    }

    private record Go(int children) {}

    @Override
    public String name() {
        return "scale";
    }

    @Override
    public List<Row> rows() {
        return List.of(
                row(
                        "idle-heap",
                        "10 million idle actors: heap each",
                        Unit.BYTES,
                        10_000_000,
                        actors -> Idle.bytesPerActor(Setup.TROUPE, actors)),
                row(
                        "idle-time",
                        "10 million idle actors: start, one message and stop, each",
                        Unit.NANOSECONDS,
                        10_000_000,
                        warm(Scale::idle)),
                row(
                        "children",
                        "One parent with a million children: start and stop, each",
                        Unit.NANOSECONDS,
                        1_000_000,
                        warm(Scale::children)));
    }

    private static Row row(String name, String title, Unit unit, int actors, Cost cost) {
        return Row.of(
                        name,
                        title,
                        unit,
                        List.of(
                                new Contender.Once("troupe", _ -> cost.perActor(actors)),
                                new Contender.Once("troupe-tenth", _ -> cost.perActor(actors / 10))))
                .jvm("-Xms4g", "-Xmx4g");
    }

    private static Cost warm(Cost cost) {
        return actors -> {
            for (int i = 0; i < 5; i++) {
                cost.perActor(WARMUP_ACTORS);
            }
            return cost.perActor(actors);
        };
    }

    private static double idle(int actors) throws InterruptedException {
        long start = System.nanoTime();
        try (Engine engine = Setup.TROUPE.start()) {
            engine.spawnBare(actors);
        }
        return (double) (System.nanoTime() - start) / actors;
    }

    private static double children(int children) throws InterruptedException {
        long start = System.nanoTime();
        try (Engine engine = Setup.TROUPE.start()) {
            var tally = new Tally();
            Ref<Go> parent = engine.spawn(() -> (scope, go) -> {
                for (int i = 0; i < go.children(); i++) {
                    scope.<Sink.Item>spawn(() -> new Sink(1, tally)).tell(new Sink.Item(i));
                }
            });
            parent.tell(new Go(children));
            tally.await(children, Tally.sumBelow(children));
        }
        return (double) (System.nanoTime() - start) / children;
    }
}
