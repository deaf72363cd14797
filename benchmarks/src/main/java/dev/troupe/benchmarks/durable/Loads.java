package dev.troupe.benchmarks.durable;

import dev.troupe.benchmarks.harness.Workload;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The workloads. Each checks that every event took effect once. */
public final class Loads {
    public static final int CALLERS = 256;
    public static final String TEXT = "0123456789abcdef".repeat(4);

    private static final long BATCH_NANOS = 400_000_000;
    private static final int EVENTS_PER_TURN = 1000;

    /** One call, which adds one event. */
    public interface Call {
        void make(String entity);
    }

    private Loads() {}

    /** Has callers make one call after another, each to its own entity or all to one. */
    static Workload calls(Counted counters, int entities, int callers, Call call) {
        var made = new long[callers];
        made[0] = total(counters, entities);
        Workload calling = () -> {
            long before = Arrays.stream(made).sum();
            long end = System.nanoTime() + BATCH_NANOS;
            inParallel(callers, caller -> {
                String entity = "e" + caller % entities;
                long count = 0;
                for (; System.nanoTime() < end; count++) {
                    call.make(entity);
                }
                made[caller] += count;
            });
            long stored = total(counters, entities);
            check(stored, Arrays.stream(made).sum());
            return stored - before;
        };
        return calling.closing(counters);
    }

    private static long total(Counted counters, int entities) {
        var stored = new LongAdder();
        inParallel(entities, entity -> stored.add(counters.count("e" + entity)));
        return stored.sum();
    }

    /** Returns how many events of this cargo a second one entity recovers in a new system. */
    static double replay(Supplier<Holds> open, Cargo cargo, int events) {
        try (Holds holds = open.get()) {
            each(
                    2 * events,
                    entity -> holds.load(Integer.parseInt(entity.substring(1)) < events ? "long" : "warm-up", cargo));
        }
        try (Holds holds = open.get()) {
            check(holds.count("warm-up"), events);
            return rate(events, () -> check(holds.count("long"), events));
        }
    }

    /** Returns the milliseconds from nothing to a first stored call, after an earlier system has filled so many entities. */
    static double opening(Supplier<Counters> open, int entities) {
        if (entities > 0) {
            try (Counters counters = open.get()) {
                each(entities, entity -> counters.add(entity, TEXT, 10));
            }
        }
        long start = System.nanoTime();
        try (Counters counters = open.get()) {
            check(counters.add("e0", TEXT, 1), entities > 0 ? 11 : 1);
            return (System.nanoTime() - start) / 1e6;
        }
    }

    /** Returns how many events a second one entity recovers in a new system. */
    static double recovery(Supplier<Counters> open, int events) {
        try (Counters counters = open.get()) {
            for (int i = 0; i < events / EVENTS_PER_TURN; i++) {
                counters.add("long", TEXT, EVENTS_PER_TURN);
                counters.add("warm-up", TEXT, EVENTS_PER_TURN / 10);
            }
        }
        try (Counters counters = open.get()) {
            check(counters.count("warm-up"), events / 10);
            return rate(events, () -> check(counters.count("long"), events));
        }
    }

    /** Returns how many stored entities a second answer their first ask in a new system. */
    static double waking(Supplier<Counters> open, int entities) {
        try (Counters counters = open.get()) {
            each(entities, entity -> counters.add(entity, TEXT, 1));
        }
        try (Counters counters = open.get()) {
            return rate(entities, () -> each(entities, entity -> check(counters.count(entity), 1)));
        }
    }

    /** Has the callers share out so many entities, and call each once. */
    public static void each(int entities, Call call) {
        var next = new AtomicInteger();
        inParallel(CALLERS, _ -> {
            for (int entity; (entity = next.getAndIncrement()) < entities; ) {
                call.make("e" + entity);
            }
        });
    }

    public static double rate(long operations, Runnable work) {
        long start = System.nanoTime();
        work.run();
        return operations * 1e9 / (System.nanoTime() - start);
    }

    public static void check(long found, long expected) {
        if (found != expected) {
            throw new IllegalStateException("Expected " + expected + ", but found " + found);
        }
    }

    /** The limit of SQLite: synced transactions of plain inserts, one row for each caller, under the same kind of key. */
    static Workload inserts(String url, int entities, int callers) throws SQLException {
        var connection = DriverManager.getConnection(url);
        try (var statement = connection.createStatement()) {
            for (String pragma : List.of(
                    "journal_mode = WAL", "synchronous = FULL", "cache_size = -32768", "wal_autocheckpoint = 8192")) {
                statement.execute("PRAGMA " + pragma);
            }
            statement.execute("CREATE TABLE event (entity, seq, data, PRIMARY KEY (entity, seq)) WITHOUT ROWID");
        }
        connection.setAutoCommit(false);
        var insert = connection.prepareStatement("INSERT INTO event VALUES (?, ?, ?)");
        var seq = new AtomicLong();
        Workload inserting = () -> {
            long before = seq.get();
            for (long end = System.nanoTime() + BATCH_NANOS; System.nanoTime() < end; connection.commit()) {
                for (int caller = 0; caller < callers; caller++) {
                    insert.setLong(1, caller % entities);
                    insert.setLong(2, seq.incrementAndGet());
                    insert.setString(3, TEXT);
                    insert.addBatch();
                }
                insert.executeBatch();
            }
            return seq.get() - before;
        };
        return inserting.closing(connection);
    }

    public static void inParallel(int threads, IntConsumer work) {
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, threads)
                    .mapToObj(index -> CompletableFuture.runAsync(() -> work.accept(index), executor))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }
}
