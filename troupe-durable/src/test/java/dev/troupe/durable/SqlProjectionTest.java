package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Diary.Written;
import dev.troupe.fixtures.ChildJvm;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteDataSource;

/** D11: a projection's SQL and its position commit together. The table has no key, so every repeat would show. */
class SqlProjectionTest extends OnBothStores {
    private static final List<String> TABLES = List.of("copies", "troupe_projected");
    private static final SqlProjector<Written> NO_RESET =
            (transaction, event) -> run(transaction, "INSERT INTO copies VALUES (?, ?)", event.id(), event.seq());

    private TestStore reports;

    private static class Copier implements SqlProjector<Written> {
        @Override
        public void handle(Connection transaction, Projected<Written> event) throws SQLException {
            run(transaction, "INSERT INTO copies VALUES (?, ?)", event.id(), event.seq());
        }

        @Override
        public void deleted(Connection transaction, String id) throws SQLException {
            run(transaction, "DELETE FROM copies WHERE id = ?", id);
        }

        @Override
        public void reset(Connection transaction) throws SQLException {
            run(transaction, "DELETE FROM copies");
        }
    }

    /** On PostgreSQL the table is beside the store's. On SQLite it is in another database. */
    @BeforeEach
    void createTable() {
        reports = kind == TestStore.Kind.POSTGRES ? store : kind.create(directory.resolve("reports"));
        var _ = directory.resolve("reports").toFile().mkdir();
        reports.sql("CREATE TABLE copies (id text, seq bigint)");
    }

    @Test
    void followsEventsDeletionsAndRebuildsAcrossAReopen() {
        call("a", "x");
        call("b", "y");
        assertThat(project(new Copier()).awaitCaughtUp(LONG)).isTrue();
        reopen();
        call("a", "z");
        diaries.delete("b");
        Projection projection = project(new Copier());

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(copies("id = 'a'")).isEqualTo(2).isEqualTo(copies("true"));
        assertThat(projection.status().handled()).isEqualTo(3);

        reports.sql("INSERT INTO copies VALUES ('stray', 1)");
        projection.rebuild();
        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(copies("id = 'a'")).isEqualTo(2).isEqualTo(copies("true"));
    }

    @Test
    void aFailureRollsBackItsEventAndNamesIt() {
        var broken = new AtomicBoolean(true);
        numbers(5).forEach(text -> call("a", text));
        Projection projection = project((transaction, event) -> {
            new Copier().handle(transaction, event);
            if (event.seq() == 4 && broken.get()) {
                transaction.commit();
            }
        });

        eventually(() -> assertThat(projection.status().problem().orElse(""))
                .contains("event 4 of /user/diary/a", "Do not call commit"));
        assertThat(copies("true")).isEqualTo(3);
        broken.set(false);

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(copies("true")).isEqualTo(5);
    }

    @Test
    void aSkippedEventStaysSkipped() {
        SqlProjector<Written> failing = (transaction, _) -> run(transaction, "INSERT INTO nowhere VALUES (1)");
        call("a", "x");
        Projection projection = project(failing);
        eventually(() -> assertThat(projection.skip("event 1 of /user/diary/a")).isTrue());
        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        reopen();
        call("a", "y");

        assertThat(project(new Copier()).awaitCaughtUp(LONG)).isTrue();

        assertThat(copies("seq = 2")).isOne().isEqualTo(copies("true"));
    }

    @Test
    void aSerializationFailureIsRetriedWithNoStall() {
        var calls = new AtomicInteger();
        call("a", "x");
        call("a", "y");
        SqlProjector.Batched<Written> batched = (transaction, events) -> {
            assertThat(events).hasSize(2);
            for (Projected<Written> event : events) {
                new Copier().handle(transaction, event);
            }
            if (calls.incrementAndGet() < 4) {
                throw new IllegalStateException(new SQLException("could not serialize access", "40001"));
            }
        };

        assertThat(project(batched).awaitCaughtUp(LONG)).isTrue();

        assertThat(calls).hasValue(4);
        assertThat(copies("true")).isEqualTo(2);
    }

    /** The store's copy of the position is put back, as if the process had died before it was saved. */
    @Test
    void thePositionBesideTheTablesIsTheTrueOne() {
        call("a", "x");
        project(new Copier()).awaitCaughtUp(LONG);
        durable.close();
        store.sql("UPDATE troupe_projection SET position = 1, feed_id = 0, handled = 0");
        open();
        call("a", "y");

        assertThat(project(new Copier()).awaitCaughtUp(LONG)).isTrue();

        assertThat(copies("true")).isEqualTo(2);
    }

    /** D13. */
    @Test
    void tablesThatHaveLostADeletionStallUntilARebuild() {
        call("a", "x");
        call("b", "y");
        Projection projection = project(new Copier());
        projection.awaitCaughtUp(LONG);
        backUp();
        diaries.delete("a");
        projection.awaitCaughtUp(LONG);
        restore();
        call("c", "z");

        eventually(() -> assertThat(projection.status().problem().orElse("")).contains("lost commits", "rebuild()"));
        projection.rebuild();

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(copies("id <> 'a'")).isEqualTo(2).isEqualTo(copies("true"));
    }

    @Test
    void restoredTablesCatchUpIfTheProjectorIgnoresDeletions() {
        call("a", "x");
        Projection projection = project(NO_RESET);
        projection.awaitCaughtUp(LONG);
        backUp();
        call("a", "y");
        projection.awaitCaughtUp(LONG);
        restore();
        call("a", "z");

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(copies("true")).isEqualTo(3);
    }

    private void backUp() {
        TABLES.forEach(table -> reports.sql("CREATE TABLE old_" + table + " AS SELECT * FROM " + table));
    }

    private void restore() {
        for (String table : TABLES) {
            reports.sql("DELETE FROM " + table);
            reports.sql("INSERT INTO " + table + " SELECT * FROM old_" + table);
        }
    }

    @Test
    void aDroppedTableOfPositionsIsCreatedAgain() {
        call("a", "x");
        Projection projection = project(new Copier());
        projection.awaitCaughtUp(LONG);
        reports.sql("DROP TABLE troupe_projected");
        call("a", "y");

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(copies("true")).isEqualTo(2);
    }

    @Test
    void aLostPositionRepeatsNothingIfTheProjectorCannotReset() {
        call("a", "x");
        Projection projection = project(NO_RESET);
        projection.awaitCaughtUp(LONG);
        reports.sql("DROP TABLE troupe_projected");
        call("a", "y");

        eventually(() -> assertThat(projection.status().problem().orElse("")).contains("lost its position"));
        assertThat(copies("true")).isOne();
    }

    /** On SQLite the tell from another thread commits between the two, unless the transaction has the write lock. */
    @Test
    void aProjectorMayReadBeforeItWrites() {
        store.sql("CREATE TABLE IF NOT EXISTS copies (id text, seq bigint)");
        DurableEntities<Diary.Msg> others = durable.entities(diary.type("other"));
        var calls = new AtomicInteger();
        call("a", "x");

        Projection projection = durable.projectInTransaction(
                "copies", type, Written.class, source(store.url()), (transaction, event) -> {
                    calls.incrementAndGet();
                    try (var statement = transaction.createStatement()) {
                        statement.executeQuery("SELECT count(*) FROM copies").close();
                    }
                    Thread.ofVirtual()
                            .start(() -> others.get("b").tell(new Diary.Write("told")))
                            .join(Duration.ofMillis(200));
                    new Copier().handle(transaction, event);
                });

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(calls).hasValue(1);
    }

    @Test
    void aRunnerThatHasBeenReplacedCannotCommit() {
        Projection projection = project(new Copier());
        projection.awaitCaughtUp(LONG);
        reports.sql("UPDATE troupe_projected SET epoch = epoch + 1");

        call("a", "x");

        eventually(() -> assertThat(projection.status().problem().orElse("")).contains("another runner"));
        assertThat(copies("true")).isZero();
    }

    /** On SQLite the transaction has the store's one write lock, so a tell that waited for the store would never end. */
    @Test
    void aTellFromATransactionInTheStoresOwnDatabaseDoesNotBlockTheStore() {
        store.sql("CREATE TABLE IF NOT EXISTS copies (id text, seq bigint)");
        DurableEntities<Diary.Msg> others = durable.entities(diary.type("other"));
        call("a", "x");

        Projection projection = durable.projectInTransaction(
                "copies", type, Written.class, source(store.url()), (transaction, event) -> {
                    new Copier().handle(transaction, event);
                    others.get("b").tell(new Diary.Write("told"));
                });

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        eventually(() -> assertThat(others.history("b", Written.class, 0, 10)).hasSize(1));
    }

    @Test
    void aNameKeepsItsKind() {
        durable.projectOnDisk("copies", type, Written.class, _ -> {}).close();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> project(new Copier()))
                .withMessageContaining("first started with projectOnDisk");
    }

    @Test
    void killsNeitherRepeatNorSkipAnEvent() {
        long seed = System.nanoTime();
        System.out.println("seed " + seed);
        var random = new Random(seed);
        durable.close();
        for (int kills = 0; kills < 2; kills++) {
            try (var child = ChildJvm.start(Busy.class, store.url(), reports.url())) {
                for (int events = 100 + random.nextInt(400); events > 0; events--) {
                    child.await("saw");
                }
                child.kill();
            }
        }
        open();

        assertThat(project(new Copier()).awaitCaughtUp(LONG)).isTrue();

        assertThat(diaries.ids("", 100)).hasSize(8).allSatisfy(id -> {
            String rows = " FROM copies WHERE id = ?";
            assertThat(List.of(
                            reports.sql("SELECT count(*)" + rows, id),
                            reports.sql("SELECT count(DISTINCT seq)" + rows, id)))
                    .containsOnly((long) history(id).size());
        });
    }

    /** Writes and projects until it is killed. */
    static final class Busy {
        private Busy() {}

        public static void main(String[] args) {
            var type = new Diary().type("diary");
            var durable = Durable.open(ActorSystem.create("busy"), TestStore.at(args[0]), Duration.ofMillis(500));
            var diaries = durable.entities(type);
            durable.projectInTransaction("copies", type, Written.class, source(args[1]), (transaction, event) -> {
                new Copier().handle(transaction, event);
                System.out.println("saw");
            });
            while (true) {
                IntStream.range(0, 8)
                        .mapToObj(entity -> callAsync(diaries.get("e" + entity), "x"))
                        .toList()
                        .forEach(answer -> answer.exceptionally(_ -> 0).join());
            }
        }
    }

    private Projection project(SqlProjector<Written> projector) {
        return durable.projectInTransaction("copies", type, Written.class, source(reports.url()), projector);
    }

    private long copies(String condition) {
        return reports.sql("SELECT count(*) FROM copies WHERE " + condition);
    }

    private static DataSource source(String url) {
        if (url.startsWith("jdbc:sqlite:")) {
            var sqlite = new SQLiteDataSource();
            sqlite.setUrl(url);
            return sqlite;
        }
        var postgres = new PGSimpleDataSource();
        postgres.setUrl(url);
        return postgres;
    }

    private static void run(Connection connection, String sql, Object... values) throws SQLException {
        try (var statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            statement.executeUpdate();
        }
    }
}
