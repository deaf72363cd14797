package dev.troupe.cluster;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.TestPostgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** D10 and D11 under kill -9: the application's rows, the entities' events and a projected table match one for one. */
class TransactionKillTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final long seed = new Random().nextLong();
    private final Random random = new Random(seed);
    private String url;
    private int processes;

    @BeforeEach
    void printSeed() {
        System.out.println("Seed: " + seed);
    }

    @Test
    void killedOnSqlite(@TempDir Path directory) throws SQLException {
        killAndAudit("jdbc:sqlite:" + directory.resolve("shop.db"));
    }

    @Test
    void killedOnPostgres() throws SQLException {
        try (var schema = TestPostgres.schema()) {
            killAndAudit(schema.url());
        }
    }

    @Test
    void killedAndPausedInAClusterBesideATransactionThatStaysOpen() throws SQLException {
        try (var schema = TestPostgres.schema();
                var system = ActorSystem.create("survivor")) {
            createTables(schema.url());
            Durable durable = SignUps.open(system, url, true);
            durable.entities(SignUps.TYPE);
            try (Connection open = SignUps.connect(url)) {
                open.setAutoCommit(false);
                SignUps.signUp(durable, open, 1);

                try (var paused = start(true);
                        var killed = start(true)) {
                    awaitCommits(paused);
                    awaitCommits(killed);
                    paused.pause();
                    killed.kill();
                    eventually(() ->
                            assertThat(numbers("SELECT id FROM troupe_node")).hasSize(1));
                    paused.resume();
                    eventually(() ->
                            assertThat(numbers("SELECT id FROM troupe_node")).hasSize(2));
                    awaitCommits(paused);
                    paused.kill();
                    assertThat(paused.lines()).noneMatch(line -> line.startsWith("failed"));
                }
                audit(durable);

                SignUps.signUp(durable, open, 2);
                open.commit();
            }
            audit(durable);
            assertThat(numbers("SELECT number FROM projected")).contains(1L, 2L);
        }
    }

    private void killAndAudit(String storeUrl) throws SQLException {
        createTables(storeUrl);
        for (int kill = 0; kill < 3; kill++) {
            try (var shop = start(false)) {
                awaitCommits(shop);
                assertThat(shop.lines()).noneMatch(line -> line.startsWith("failed"));
            }
        }
        try (var system = ActorSystem.create("audit")) {
            audit(SignUps.open(system, url, false));
        }
    }

    private void createTables(String storeUrl) throws SQLException {
        url = storeUrl;
        try (var connection = SignUps.connect(url);
                var statement = connection.createStatement()) {
            statement.execute("CREATE TABLE sign_up (number bigint)");
            statement.execute("CREATE TABLE projected (number bigint)");
        }
    }

    private ChildJvm start(boolean inCluster) {
        return ChildJvm.start(SignUps.class, url, Boolean.toString(inCluster), Integer.toString(++processes));
    }

    /** Waits for a random number of commits from now on. */
    private void awaitCommits(ChildJvm shop) {
        for (int left = shop.lines().size() + 50 + random.nextInt(150);
                shop.lines().size() < left; ) {
            shop.await("committed ");
        }
    }

    private void audit(Durable durable) throws SQLException {
        var accounts = durable.entities(SignUps.TYPE);
        eventually(() -> assertThat(numbers("SELECT id FROM troupe_intake UNION ALL SELECT id FROM troupe_mail"))
                .isEmpty());
        try (var projection = SignUps.project(durable, url)) {
            assertThat(projection.awaitCaughtUp(PATIENCE)).isTrue();
        }

        var events = new ArrayList<Long>();
        for (int account = 0; account < SignUps.ACCOUNTS; account++) {
            List<Long> own = accounts.history("a" + account, SignUps.Activated.class, 0, Integer.MAX_VALUE).stream()
                    .map(recorded -> recorded.event().number())
                    .toList();
            own.stream()
                    .collect(groupingBy(number -> number / SignUps.NUMBERS_PER_THREAD))
                    .forEach((_, ofThread) ->
                            assertThat(ofThread).as("in the order sent").isSorted());
            events.addAll(own);
        }
        List<Long> rows = numbers("SELECT number FROM sign_up ORDER BY 1");
        assertThat(rows).hasSizeGreaterThan(100).noneMatch(number -> number % 3 == 0);
        assertThat(events.stream().sorted().toList()).isEqualTo(rows);
        assertThat(numbers("SELECT number FROM projected ORDER BY 1")).isEqualTo(rows);
    }

    private List<Long> numbers(String query) throws SQLException {
        try (var connection = SignUps.connect(url);
                var statement = connection.createStatement();
                var result = statement.executeQuery(query)) {
            var numbers = new ArrayList<Long>();
            while (result.next()) {
                numbers.add(result.getLong(1));
            }
            return numbers;
        }
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofMillis(50)).untilAsserted(assertion);
    }
}
