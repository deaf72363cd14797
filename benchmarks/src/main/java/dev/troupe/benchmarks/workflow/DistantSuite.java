package dev.troupe.benchmarks.workflow;

import static dev.troupe.benchmarks.durable.Loads.check;
import static dev.troupe.benchmarks.harness.Target.figure;

import dev.troupe.benchmarks.durable.DistantDatabase;
import dev.troupe.benchmarks.durable.DistantRows;
import dev.troupe.benchmarks.durable.PostgresSuite;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.durable.Store;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Entities, projections and workflows on a PostgreSQL that is 5 ms away, with the peers behind the same proxy. */
public final class DistantSuite extends PostgresSuite {
    @Override
    public String name() {
        return "distant";
    }

    @Override
    public List<Row> rows() {
        Row runs = Row.of(
                        "run",
                        "A five-step run, one at a time",
                        Unit.ROUND_TRIPS,
                        List.of(
                                runs("troupe", url -> new TroupeChain(Store.postgres(url), TroupeChain.Shape.STEPS)),
                                runs("dbos-10", url -> new DbosChain(url, 10))))
                .targets(figure(7.5), figure(6.5))
                .warmupTimes(12);
        return Stream.concat(DistantRows.rows().stream(), Stream.of(runs)).toList();
    }

    private static Contender runs(String name, Function<String, Chain> open) {
        return new Contender.Once(name, timing -> {
            try (var database = new DistantDatabase();
                    Chain chain = open.apply(database.url())) {
                return database.roundTrips(
                        1, timing, _ -> check(chain.run(UUID.randomUUID().toString(), 5), 5));
            }
        });
    }
}
