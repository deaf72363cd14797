package dev.troupe.benchmarks.transaction;

import static dev.troupe.benchmarks.harness.Target.figure;
import static dev.troupe.benchmarks.harness.Target.times;

import com.zaxxer.hikari.HikariDataSource;
import dev.troupe.benchmarks.durable.Loads;
import dev.troupe.benchmarks.durable.PostgresSuite;
import dev.troupe.benchmarks.durable.Scratch;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.benchmarks.harness.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;

/** Transactions that each insert a row and start a job, on a scratch PostgreSQL server with every commit synced. */
public final class TransactionSuite extends PostgresSuite {
    private static final int CALLERS = 16;
    private static final int CALLS_PER_BATCH = 150;
    private static final int WARM_UP_FACTOR = 20; // on two busy cores, the compiler needs about 25 s for workflows

    private interface Side {
        Jobs open(String url, Consumer<String> handler) throws SQLException;
    }

    @Override
    public String name() {
        return "transactions";
    }

    @Override
    public List<Row> rows() {
        return List.of(
                Row.of(
                                "starts",
                                "Starts from 16 callers' transactions, to their end",
                                Unit.PER_SECOND,
                                sides(TransactionSuite::starts))
                        .targets(times(2), times(4))
                        .warmupTimes(WARM_UP_FACTOR),
                Row.of(
                                "ceiling",
                                "The same, beside transactions that only insert a second row",
                                Unit.PER_SECOND,
                                List.of(starts("troupe", TroupeJobs::new), starts("plain-insert", NoJobs::new)))
                        .warmupTimes(WARM_UP_FACTOR),
                Row.of(
                                "commit-to-handler",
                                "From a commit to the handler, p50",
                                Unit.MILLISECONDS,
                                sides(TransactionSuite::latency))
                        .targets(figure(20), figure(5))
                        .warmupTimes(4));
    }

    private static List<Contender> sides(BiFunction<String, Side, Contender> contender) {
        return List.of(
                contender.apply("troupe", TroupeJobs::new),
                contender.apply("db-scheduler-10", (url, handler) -> new DbSchedulerJobs(url, 10, handler)),
                contender.apply("db-scheduler-40", (url, handler) -> new DbSchedulerJobs(url, 40, handler)));
    }

    private static Contender starts(String name, Side side) {
        return new Contender.Repeated(name, () -> {
            var shop = new Shop(side);
            Workload batches = () -> {
                Loads.inParallel(CALLERS, _ -> {
                    for (int i = 0; i < CALLS_PER_BATCH; i++) {
                        shop.order();
                    }
                });
                shop.handled.acquire(CALLERS * CALLS_PER_BATCH);
                shop.awaitEnds();
                return (long) CALLERS * CALLS_PER_BATCH;
            };
            return batches.closing(shop);
        });
    }

    private static Contender latency(String name, Side side) {
        return new Contender.Once(name, timing -> {
            try (var shop = new Shop(side)) {
                var _ = medianMillis(shop, timing.warmup());
                return medianMillis(shop, timing.measure());
            }
        });
    }

    private static double medianMillis(Shop shop, Duration duration) throws InterruptedException, SQLException {
        var nanos = new Histogram(3);
        for (long end = System.nanoTime() + duration.toNanos(); System.nanoTime() < end; shop.awaitEnds()) {
            shop.order();
            long committed = System.nanoTime();
            shop.handled.acquire();
            nanos.recordValue(System.nanoTime() - committed);
        }
        return nanos.getValueAtPercentile(50) / 1e6;
    }

    /** An application with a table and a pool of its own. */
    private static final class Shop implements AutoCloseable {
        final Semaphore handled = new Semaphore(0);

        private final Scratch scratch = new Scratch(true);
        private final HikariDataSource pool = new HikariDataSource();
        private final AtomicLong orders = new AtomicLong();
        private final Jobs jobs;

        Shop(Side side) throws Exception {
            pool.setJdbcUrl(scratch.url());
            pool.setMaximumPoolSize(CALLERS);
            try (var connection = pool.getConnection();
                    var statement = connection.createStatement()) {
                statement.execute("CREATE TABLE orders (id bigint PRIMARY KEY, note text)");
            }
            jobs = side.open(scratch.url(), _ -> handled.release());
        }

        void order() {
            long id = orders.incrementAndGet();
            try (var connection = pool.getConnection();
                    var insert = connection.prepareStatement("INSERT INTO orders VALUES (?, ?)")) {
                connection.setAutoCommit(false);
                insert.setLong(1, id);
                insert.setString(2, Loads.TEXT);
                insert.execute();
                jobs.start(connection, "order-" + id);
                connection.commit();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }

        /** Waits until the end of every job is stored, and checks that none was handled twice. */
        void awaitEnds() throws SQLException {
            try (var connection = pool.getConnection();
                    var unfinished = connection.prepareStatement(jobs.unfinished())) {
                while (unfinished.executeQuery().next()) {
                    LockSupport.parkNanos(1_000_000);
                }
            }
            Loads.check(handled.availablePermits(), 0);
        }

        @Override
        public void close() throws IOException, SQLException {
            jobs.close();
            pool.close();
            scratch.close();
        }
    }
}
