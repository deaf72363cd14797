package dev.troupe.benchmarks.durable;

import static dev.troupe.benchmarks.harness.Target.figure;

import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Probe;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Unit;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** What an ask to an entity that is not in memory takes, while other entities of its type or the database are busy. */
public final class NeighbourSuite extends PostgresSuite {
    private static final int BULK_MESSAGES = 500_000;
    private static final int HELD_WRITES = 600_000; // ten minutes at 1,000 a second
    private static final int BUSY_ENTITIES = 16;
    private static final int WARM_UP_CALLS = 5000;
    private static final long ASK_PAUSE_NANOS = 5_000_000;

    @Override
    public String name() {
        return "neighbours";
    }

    @Override
    public List<Row> rows() {
        return List.of(
                bulk(BUSY_ENTITIES),
                bulk(1000),
                bulk(100_000),
                Row.of(
                                "held-snapshot",
                                "An ask after 600,000 writes under a held snapshot, of its time with none, p50",
                                Unit.PERCENT,
                                troupe(timing -> underSnapshot(timing.measure())))
                        .targets(figure(200), figure(120)));
    }

    private static Row bulk(int entities) {
        return Row.of(
                        "bulk-" + entities,
                        "An ask beside 500,000 messages of tellAll to %,d entities, p99".formatted(entities),
                        Unit.MILLISECONDS,
                        troupe(_ -> besideBulk(entities)))
                .targets(figure(100), figure(50));
    }

    private static List<Contender> troupe(Probe probe) {
        return List.of(new Contender.Once("troupe", probe));
    }

    /** Asks from the first message until the last has been handled. */
    private static double besideBulk(int entities) throws IOException, SQLException {
        try (var node = new Node()) {
            var bulk = CompletableFuture.runAsync(() -> node.tellAll(BULK_MESSAGES, entities));
            Histogram nanos = node.askWhile(() -> !bulk.isDone());
            bulk.join();
            return nanos.getValueAtPercentile(99) / 1e6;
        }
    }

    /** The writes go on at 1,000 a second during both measurements. The one with no snapshot comes last, so it is warmer. */
    private static double underSnapshot(Duration measure) throws IOException, SQLException {
        try (var node = new Node();
                Connection report = DriverManager.getConnection(node.scratch.url());
                var statement = report.createStatement()) {
            statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM troupe_node");
            node.tellAll(HELD_WRITES, BUSY_ENTITIES);
            var ending = new AtomicBoolean();
            var writes = CompletableFuture.runAsync(() -> node.tellSteadily(ending));
            double held = node.medianAsk(measure);
            statement.execute("COMMIT");
            statement.execute("VACUUM");
            double free = node.medianAsk(measure);
            ending.set(true);
            writes.join();
            return 100 * held / free;
        }
    }

    private static final class Node implements AutoCloseable {
        private static final TroupeCounters.Command NOTE = new TroupeCounters.Note(Loads.TEXT);

        final Scratch scratch = new Scratch(true);

        private final TroupeCounters counters = new TroupeCounters(scratch.store(), TroupeCounters.TYPE);
        private int asked;

        Node() throws IOException, SQLException {
            Loads.each(WARM_UP_CALLS, entity -> counters.add("warm-" + entity, Loads.TEXT, 1));
        }

        /** Blocks until the messages have been handled. */
        void tellAll(int messages, int entities) {
            Iterable<Map.Entry<String, TroupeCounters.Command>> all = () -> IntStream.range(0, messages)
                    .mapToObj(i -> Map.entry("busy-" + i % entities, NOTE))
                    .iterator();
            counters.entities.tellAll(all);
            awaitEmptyMail();
            Loads.check(counters.add("busy-0", Loads.TEXT, 0), Math.ceilDiv(messages, entities));
        }

        private void awaitEmptyMail() {
            try (var connection = DriverManager.getConnection(scratch.url());
                    var waiting = connection.prepareStatement("SELECT 1 FROM troupe_mail LIMIT 1")) {
                while (waiting.executeQuery().next()) {
                    LockSupport.parkNanos(200_000_000);
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }

        void tellSteadily(AtomicBoolean ending) {
            long start = System.nanoTime();
            for (long sent = 0; !ending.get(); sent++) {
                LockSupport.parkNanos(start + sent * 1_000_000 - System.nanoTime());
                counters.entities.get("busy-" + sent % BUSY_ENTITIES).tell(NOTE);
            }
        }

        double medianAsk(Duration duration) {
            long end = System.nanoTime() + duration.toNanos();
            return askWhile(() -> System.nanoTime() < end).getValueAtPercentile(50);
        }

        /** Each ask goes to a new entity. */
        Histogram askWhile(BooleanSupplier goesOn) {
            var nanos = new Histogram(3);
            for (; goesOn.getAsBoolean(); LockSupport.parkNanos(ASK_PAUSE_NANOS)) {
                long start = System.nanoTime();
                Loads.check(counters.add("asked-" + asked++, Loads.TEXT, 1), 1);
                nanos.recordValue(System.nanoTime() - start);
            }
            return nanos;
        }

        @Override
        public void close() throws IOException, SQLException {
            counters.close();
            scratch.close();
        }
    }
}
