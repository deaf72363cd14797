package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.commit.Reader;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.fixtures.TcpProxy;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A read that is slow, failing, large or unwanted harms only itself. */
class ReaderTest extends WithDiaries {
    private static final Query<Long> SLEEP =
            new Query<>("seconds bigint", "SELECT :seconds FROM pg_sleep(:seconds)", Row::number);
    private static final Query<Long> DIVIDE = new Query<>("divisor bigint", "SELECT 6 / :divisor", Row::number);

    private Database database;
    private Reader reader;

    private void openReader(String url) {
        database = StoreLocation.of(TestStore.at(url)).opener().apply("test");
        reader = new Reader(SystemRuntime.of(system).mailContext(), database);
    }

    @AfterEach
    @Override
    void closeAll() {
        reader.close();
        database.close();
        super.closeAll();
    }

    @Test
    void aReadThatAlwaysFailsOrTimesOutFailsAlone() {
        store = TestStore.Kind.POSTGRES.create(directory);
        openReader(store.url() + "&options=-c%20statement_timeout=300");

        var sleeps = LongStream.range(0, 20)
                .mapToObj(i -> reader.begin(SLEEP, i == 10 ? 600L : 0L))
                .toList();
        var divisions = LongStream.range(0, 20)
                .mapToObj(i -> reader.begin(DIVIDE, i == 10 ? 0L : 2L))
                .toList();

        for (int i = 0; i < 20; i++) {
            if (i != 10) {
                assertThat(sleeps.get(i).rows(Target.FOREVER)).containsExactly(0L);
                assertThat(divisions.get(i).rows(Target.FOREVER)).containsExactly(3L);
            }
        }
        assertThatThrownBy(() -> sleeps.get(10).rows(Target.FOREVER)).hasMessageContaining("statement timeout");
        assertThatThrownBy(() -> divisions.get(10).rows(Target.FOREVER)).hasMessageContaining("division by zero");
    }

    @Test
    void readsOfALockedTableHoldUpNoOthers() throws SQLException {
        store = TestStore.Kind.POSTGRES.create(directory);
        store.sql("CREATE TABLE locked AS SELECT 1 AS id");
        var query = new Query<>("key bigint", "SELECT id FROM locked WHERE id = :key", Row::number);
        openReader(store.url());
        try (var maintenance = DriverManager.getConnection(store.url())) {
            maintenance.setAutoCommit(false);
            maintenance.createStatement().execute("LOCK locked");

            var blocked = numbers(5).stream()
                    .map(_ -> {
                        var read = reader.begin(query, 1L);
                        assertThat(reader.begin(DIVIDE, 3L).rows(5_000_000_000L))
                                .containsExactly(2L);
                        return read;
                    })
                    .toList();

            maintenance.commit();
            blocked.forEach(read -> assertThat(read.rows(Target.FOREVER)).containsExactly(1L));
        }
    }

    @Test
    void readsThatNobodyWaitsForAreDroppedDuringAnOutage() {
        store = TestStore.Kind.POSTGRES.create(directory);
        var mapped = new AtomicInteger();
        var query = new Query<>("key bigint", "SELECT :key", _ -> mapped.incrementAndGet());
        try (var proxy = TcpProxy.to(store.url())) {
            openReader(proxy.reroute(store.url()));
            proxy.refuse();
            var wanted = reader.begin(query, 0L);
            LongStream.range(0, 1000).forEach(i -> reader.begin(query, i).cancel());
            assertThatThrownBy(() -> reader.begin(query, 0L).rows(1_000_000)).hasMessageContaining("did not answer");
            assertThat(reader.backlog()).isOne();

            proxy.heal();
            assertThat(wanted.rows(Target.FOREVER)).containsExactly(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void d9_oneRoundTripIsBoundedInBytesAndNeverCutsAKeysRows(TestStore.Kind kind) {
        store = kind.create(directory);
        openReader(store.url());
        database.session(session -> session.update("CREATE TABLE blobs (owner bigint, data {bytes})"));
        for (long row = 0; row < 12; row++) {
            store.sql("INSERT INTO blobs VALUES (?, ?)", row / 2, new byte[1 << 20]);
        }
        var query = new Query<>("key bigint", "SELECT data FROM blobs WHERE owner = :key", row -> row.bytes().length);
        List<Object[]> keys =
                LongStream.range(0, 6).mapToObj(key -> new Object[] {key}).toList();

        assertThat(database.readSome(query, keys, 1)).containsExactly(List.of(1 << 20, 1 << 20));
        assertThat(database.readSome(query, keys, 5 << 20)).hasSizeBetween(2, 3).allMatch(rows -> rows.size() == 2);
        assertThat(keys.stream().map(key -> reader.begin(query, key)).toList())
                .allMatch(read -> read.rows(Target.FOREVER).size() == 2);
    }
}
