package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.troupe.ActorSystem;
import dev.troupe.Backoff;
import dev.troupe.durable.Durable;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.TestPostgres;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** D11 across kill -9: each step's row is in a table with no key exactly once, and its run has that attempt's result. */
@Execution(ExecutionMode.CONCURRENT) // most of the time goes in waiting for leases to lapse
class TransactionStepKillTest {
    private static final List<String> STEPS = List.of("a", "b", "c");

    @AutoClose
    private final TestPostgres postgres = TestPostgres.schema();

    @TempDir
    private Path directory;

    /** The process that is killed. */
    static final class Bookings {
        private static final AtomicInteger commits = new AtomicInteger();

        private Bookings() {}

        /** Takes the store, whether it is a cluster's, and a name. Some commits never return, as if it had died there. */
        public static void main(String[] arguments) throws InterruptedException {
            Durable durable = Shop.open(ActorSystem.create("shop"), arguments[0], Boolean.parseBoolean(arguments[1]));
            Workflows<String, String> bookings = register(durable, source(arguments[0], true), arguments[2]);
            for (int i = 0; i < 30; i++) {
                bookings.start(arguments[2] + i, arguments[2] + i);
            }
            new CountDownLatch(1).await();
        }

        static Workflows<String, String> register(Durable durable, DataSource source, String process) {
            return Workflows.register(
                    durable,
                    "booking",
                    String.class,
                    String.class,
                    (flow, id) -> {
                        var entries = new ArrayList<String>();
                        for (String step : STEPS) {
                            entries.add(flow.run(Step.transaction(
                                            step,
                                            String.class,
                                            source,
                                            sql -> book(sql, id + " " + step + " by " + process))
                                    .retry(100, Backoff.none())));
                        }
                        return String.join(",", entries);
                    },
                    WorkflowSettings.defaults().maxConcurrentSteps(16));
        }

        private static String book(Connection transaction, String entry) throws SQLException {
            try (var insert = transaction.prepareStatement("INSERT INTO ledger VALUES (?)")) {
                insert.setString(1, entry);
                insert.execute();
            }
            return entry;
        }

        static DataSource source(String where, boolean losesCommits) {
            String url = where.startsWith("jdbc:")
                    ? where
                    : "jdbc:sqlite:" + where + "?busy_timeout=60000&transaction_mode=IMMEDIATE";
            return (DataSource) Proxy.newProxyInstance(
                    Bookings.class.getClassLoader(),
                    new Class<?>[] {DataSource.class},
                    (_, method, _) -> switch (method.getName()) {
                        case "hashCode" -> 0;
                        default ->
                            losesCommits ? halting(DriverManager.getConnection(url)) : DriverManager.getConnection(url);
                    });
        }

        private static Connection halting(Connection real) {
            return (Connection) Proxy.newProxyInstance(
                    Bookings.class.getClassLoader(), new Class<?>[] {Connection.class}, (_, method, arguments) -> {
                        try {
                            Object result = method.invoke(real, arguments);
                            if (method.getName().equals("commit") && commits.incrementAndGet() % 10 == 0) {
                                real.close();
                                System.out.println("halted");
                                new CountDownLatch(1).await();
                            }
                            return result;
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
        }
    }

    @ParameterizedTest
    @EnumSource
    void killedDuringTransactionsAndBeforeTheirCommitsAreKnown(KillTest.Place place) throws SQLException {
        long seed = Long.getLong("seed", System.nanoTime());
        System.out.println("TransactionStepKillTest on " + place + ": -Dseed=" + seed);
        var random = new Random(seed);
        String where =
                place == KillTest.Place.SQLITE ? directory.resolve("store.db").toString() : postgres.url();
        boolean clustered = place == KillTest.Place.CLUSTER;
        DataSource source = Bookings.source(where, false);
        try (var connection = source.getConnection();
                var statement = connection.createStatement()) {
            statement.execute("CREATE TABLE ledger (entry text)");
        }

        for (String process : List.of("first", "second")) {
            try (var victim = ChildJvm.start(Bookings.class, where, "" + clustered, process)) {
                for (int halts = random.nextInt(2, 5); halts > 0; halts--) {
                    victim.await("halted");
                }
            }
        }

        try (var system = ActorSystem.create("survivor")) {
            var bookings = Bookings.register(Shop.open(system, where, clustered), source, "survivor");
            await().atMost(Duration.ofSeconds(90))
                    .until(() -> bookings.count().entrySet().stream()
                            .allMatch(runs -> runs.getKey() == RunState.COMPLETED || runs.getValue() == 0));
            List<String> results = bookings.list(RunState.COMPLETED, Integer.MAX_VALUE).stream()
                    .flatMap(run ->
                            List.of(bookings.get(run.id()).result(Duration.ZERO).split(",")).stream())
                    .toList();
            assertThat(ledger(source)).hasSizeGreaterThan(20).containsExactlyInAnyOrderElementsOf(results);
        }
    }

    private static List<String> ledger(DataSource source) throws SQLException {
        try (var connection = source.getConnection();
                var statement = connection.createStatement();
                var rows = statement.executeQuery("SELECT entry FROM ledger")) {
            var entries = new ArrayList<String>();
            while (rows.next()) {
                entries.add(rows.getString(1));
            }
            return entries;
        }
    }
}
