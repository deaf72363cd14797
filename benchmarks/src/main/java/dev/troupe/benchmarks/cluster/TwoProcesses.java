package dev.troupe.benchmarks.cluster;

import static dev.troupe.benchmarks.harness.Target.NONE;
import static dev.troupe.benchmarks.harness.Target.figure;
import static dev.troupe.benchmarks.harness.Target.times;

import dev.troupe.benchmarks.engine.Setup;
import dev.troupe.benchmarks.engine.Sides;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Probe;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.harness.Workload;
import dev.troupe.fixtures.ScratchPostgres;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Messages between two JVMs on loopback, and how long callers wait when a node dies or restarts. */
public final class TwoProcesses implements Suite {
    private static final String DATABASE = "troupe.bench.database";
    private static final Duration EXTRA_WARM_UP = Duration.ofSeconds(5);
    private static final int ENTITIES = 1_000;
    private static final int CALLERS = 256;

    private @Nullable ScratchPostgres postgres;

    @Override
    public String name() {
        return "two-processes";
    }

    @Override
    public List<Row> rows() {
        return List.of(
                roundTrips("round-trips", "Round trips, 1,000 in flight", Remote.TEXT, 1_000, 50_000)
                        .targets(times(3.5), times(5)),
                roundTrips("round-trip", "Round trips, one at a time", Remote.TEXT, 1, 1_000)
                        .targets(times(3), times(5)),
                beside("sharded", "Asks to 1,000 sharded entities, 256 callers", Remote.TEXT, TwoProcesses::shardedAsks)
                        .targets(times(2), times(4)),
                roundTrips("round-trips-10k", "Round trips of 10 kB, 100 in flight", text(10_000), 100, 2_000)
                        .targets(times(2), times(3)),
                roundTrips("round-trips-1m", "Round trips of 1 MB, 4 in flight", text(1_000_000), 4, 20)
                        .targets(times(1), times(2)),
                alone("failover", "Longest wait for a durable entity after kill -9", _ -> Outages.failover(database()))
                        .targets(figure(10_000), NONE),
                alone("rolling", "Longest ask in a rolling restart", _ -> Outages.rollingRestart(database())));
    }

    @Override
    public List<String> start() {
        postgres = ScratchPostgres.start();
        return List.of("-D" + DATABASE + "=" + postgres.url());
    }

    @Override
    public void stop() {
        Objects.requireNonNull(postgres).close();
    }

    /** Returns this fork's own options, so that both processes of a pair run alike. */
    static List<String> serverOptions() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments();
    }

    private static String database() {
        return System.getProperty(DATABASE);
    }

    private static Row beside(String name, String title, String text, Function<Remote, Workload> workload) {
        List<Contender> contenders = Sides.ALL.setups().stream()
                .<Contender>map(setup -> new Contender.Repeated(setup.label(), () -> {
                    Remote remote = setup == Setup.TROUPE
                            ? new TroupeRemote(database())
                            : new PekkoRemote(setup.dispatcher(), text.length());
                    return warmedUp(workload.apply(remote).closing(remote));
                }))
                .toList();
        return Row.of(name, title, Unit.PER_SECOND, contenders);
    }

    /** Two JVMs that compile on the same cores need longer than the usual warm-up. */
    private static Workload warmedUp(Workload workload) throws Exception {
        for (long start = System.nanoTime(); System.nanoTime() - start < EXTRA_WARM_UP.toNanos(); ) {
            workload.batch();
        }
        return workload;
    }

    private static Row alone(String name, String title, Probe probe) {
        return Row.of(name, title, Unit.MILLISECONDS, List.of(new Contender.Once("troupe", probe)));
    }

    private static String text(int length) {
        return Remote.TEXT.repeat(Math.ceilDiv(length, Remote.TEXT.length())).substring(0, length);
    }

    private static Row roundTrips(String name, String title, String text, int inFlight, int total) {
        return beside(name, title, text, remote -> {
            var tally = new Tally();
            Runnable begin = remote.rally(new Remote.Rally(text, inFlight, total, tally));
            return () -> {
                begin.run();
                tally.await(1, Tally.sumBelow(total));
                return total;
            };
        });
    }

    private static Workload shardedAsks(Remote remote) {
        int each = 100;
        List<String> ids =
                IntStream.range(0, ENTITIES).mapToObj(i -> "entity-" + i).toList();
        List<Callable<Long>> callers = IntStream.range(0, CALLERS)
                .<Callable<Long>>mapToObj(caller -> () -> {
                    for (int i = 0; i < each; i++) {
                        Tally.check(remote.ask(ids.get((caller * each + i) % ENTITIES), i), i);
                    }
                    return (long) each;
                })
                .toList();
        var threads = Executors.newVirtualThreadPerTaskExecutor();
        Workload workload = () -> {
            long asks = 0;
            for (Future<Long> caller : threads.invokeAll(callers)) {
                asks += caller.get();
            }
            return asks;
        };
        return workload.closing(threads);
    }
}
