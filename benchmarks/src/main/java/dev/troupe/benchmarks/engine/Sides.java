package dev.troupe.benchmarks.engine;

import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Timing;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.function.Function;

/** The set-ups that meet in a row. It turns one workload source into a contender for each. */
public record Sides(List<Setup> setups) {
    /** Troupe, and the three set-ups of which Pekko's best counts. */
    public static final Sides ALL =
            new Sides(List.of(Setup.TROUPE, Setup.PEKKO_DEFAULT, Setup.PEKKO_T5, Setup.PEKKO_T100));

    /** For handlers that block. */
    public static final Sides BLOCKING = new Sides(List.of(Setup.TROUPE, Setup.PEKKO_VIRTUAL));

    /** For figures that do not depend on the dispatcher. */
    public static final Sides DEFAULTS = new Sides(List.of(Setup.TROUPE, Setup.PEKKO_DEFAULT));

    /** A probe that starts its own engine. */
    @FunctionalInterface
    public interface SetupProbe {
        /** See {@link Probe#measure}. */
        double measure(Setup setup, Timing timing) throws Exception;
    }

    /** Returns a row that measures a workload's throughput on one long-lived engine per fork. */
    public Row throughput(String name, String title, Function<Engine, Workload> workload) {
        return Row.of(
                name,
                title,
                Unit.PER_SECOND,
                setups.stream()
                        .<Contender>map(setup -> new Contender.Repeated(setup.label(), () -> {
                            Engine engine = setup.start();
                            return workload.apply(engine).closing(engine);
                        }))
                        .toList());
    }

    /** Returns a row that runs a probe once per fork. */
    public Row probe(String name, String title, Unit unit, SetupProbe probe) {
        return Row.of(
                name,
                title,
                unit,
                setups.stream()
                        .<Contender>map(
                                setup -> new Contender.Once(setup.label(), timing -> probe.measure(setup, timing)))
                        .toList());
    }
}
