package dev.troupe.inspector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.RunOptions;
import dev.troupe.workflow.Workflows;
import java.io.IOException;
import java.net.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/**
 * No query that an open page repeats scans a table. PostgreSQL counts the rows that all views read together, and the bound
 * on that does not depend on the number of runs. Set {@code -Druns=2000000} for a store of full size.
 */
class LargeStoreTest {
    private static final int RUNS = Integer.getInteger("runs", 100_000);
    private static final long MOST_ROWS = 60_000; // five counts of 10,000, and the pages

    private static final String ROWS_READ = """
            SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE schemaname = current_schema())
                 + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE schemaname = current_schema())""";

    private final String client = UUID.randomUUID().toString();

    @Test
    void theViewsReadABoundedNumberOfRows() throws Exception {
        try (var database = TestPostgres.schema();
                var observer = DriverManager.getConnection(database.url())) {
            String url = database.url() + "&ApplicationName=" + client;
            try (var system = ActorSystem.create("first")) {
                checkout(system, url)
                        .start("real", "tea", RunOptions.defaults().tag("shop", "north"))
                        .result(Duration.ofMinutes(1));
            }
            copyRun(url);
            long before = rowsRead(observer);

            try (var system = ActorSystem.create("second")) {
                checkout(system, url);
                Inspector inspector = Inspector.start(system, 0);
                assertThat(get(inspector, "workflows?run=real")).contains("\"total\":20000,\"atLeast\":true");
                assertThat(get(inspector, "workflows?tag=shop%3Dnorth")).contains("\"total\":10000,\"atLeast\":true");
                assertThat(get(inspector, "search?q=run-7")).contains("run-70");
                for (String view :
                        List.of("overview", "stored-mail", "stored-letters", "actors?actor=/user/checkout/real")) {
                    assertThat(get(inspector, view)).contains("\"view\":{");
                }
            }

            long read = rowsRead(observer) - before;
            assertThat(read).isBetween(50_000L, MOST_ROWS);
        }
    }

    private static Workflows<String, String> checkout(ActorSystem system, String url) {
        return Workflows.register(
                Durable.open(system, Store.postgres(url)), "checkout", String.class, String.class, (_, order) -> order);
    }

    /** Half of the copies have ended, and half wait. */
    private static void copyRun(String url) throws SQLException {
        String numbers = ", generate_series(1, " + RUNS + ") n";
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement()) {
            statement.execute("""
                    INSERT INTO troupe_run (workflow, run, state, started, changed, child)
                    SELECT workflow, 'run-' || n, CASE WHEN n % 2 = 0 THEN state ELSE 'WAITING' END, started - n, changed, 0
                    FROM troupe_run""" + numbers);
            statement.execute(
                    "INSERT INTO troupe_run_tag SELECT tag, started - n, 'run-' || n, workflow FROM troupe_run_tag"
                            + numbers);
            statement.execute("INSERT INTO troupe_entity SELECT type, 'run-' || n, -n FROM troupe_entity" + numbers);
        }
    }

    /** A session reports its counts at the latest when it ends. */
    private long rowsRead(Connection observer) throws SQLException {
        String sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = '" + client + "'";
        await().atMost(Duration.ofMinutes(1)).until(() -> number(observer, sessions) == 0);
        return number(observer, ROWS_READ);
    }

    private static long number(Connection connection, String query) throws SQLException {
        try (var statement = connection.createStatement();
                var rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }

    private static String get(Inspector inspector, String view) throws IOException {
        try (var in = inspector
                .uri()
                .resolve("api/" + view)
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
