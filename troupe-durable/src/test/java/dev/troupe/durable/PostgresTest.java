package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.StoreTables;
import dev.troupe.fixtures.TcpProxy;
import dev.troupe.fixtures.TestPostgres;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A PostgreSQL that somebody else has configured, and maintains. */
class PostgresTest extends WithDiaries {
    private final String application = "troupe-" + UUID.randomUUID();

    @BeforeEach
    void createStore() {
        store = TestStore.Kind.POSTGRES.create(directory);
    }

    private void open(String url) {
        var properties = new Properties();
        properties.put("ApplicationName", application);
        durable = Durable.open(system, Store.postgres(url, properties), Duration.ofSeconds(1));
        diaries = durable.entities(type);
    }

    private long backends(String condition) {
        return store.sql(
                "SELECT count(*) FROM pg_stat_activity WHERE application_name = ? AND " + condition, application);
    }

    @ParameterizedTest
    @ValueSource(strings = {"extended", "simple"})
    void everyWriteIsSyncedAndReadCommittedWhateverTheDefaults(String mode) {
        int loginTimeout = DriverManager.getLoginTimeout();
        open(store.url() + "&preferQueryMode=" + mode
                + "&options=-c%20synchronous_commit=off%20-c%20default_transaction_isolation=serializable");
        store.sql("CREATE TABLE seen (name text, settings text)");
        store.sql("""
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                  INSERT INTO seen VALUES (TG_TABLE_NAME,
                    current_setting('synchronous_commit') || ' ' || current_setting('transaction_isolation'));
                  RETURN NULL;
                END $$""");
        for (String table : new String[] {"journal", "node", "projection", "feed"}) {
            store.sql("CREATE TRIGGER note AFTER INSERT OR UPDATE ON troupe_" + table + " EXECUTE FUNCTION note()");
        }

        numbers(20).forEach(n -> diaries.get(n).withId(n).tell(new Write(n)));
        numbers(20).forEach(n -> assertThat(read(n)).containsExactly(n));
        assertThat(durable.projectOnDisk("copy", type, Written.class, _ -> {}).awaitCaughtUp(LONG))
                .isTrue();

        eventually(() ->
                assertThat(store.sql("SELECT count(DISTINCT name) FROM seen")).isEqualTo(4));
        assertThat(store.sql("SELECT count(*) FROM seen WHERE settings <> 'on read committed'"))
                .isZero();
        assertThat(DriverManager.getLoginTimeout()).isEqualTo(loginTimeout);
    }

    @Test
    void existingTablesAreFoundAnywhereOnTheSearchPathAndNewOnesJoinThem() {
        open();
        call("a", "first");
        durable.close();

        try (var empty = TestPostgres.schema()) {
            open(empty.url() + "," + store.url().replaceAll(".*currentSchema=", ""));

            StoreTables.migrate(
                    DurableExtension.of(durable).database(), "later", List.of("CREATE TABLE troupe_later (id int)"));

            assertThat(read("a")).containsExactly("first");
            assertThat(store.rows("later")).isZero();
            assertThat(new TestStore(empty.url(), () -> {})
                            .sql("SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()"))
                    .isZero();
            durable.close();
        }
    }

    @Test
    void sequencesThatAreBehindTheDataMoveOnAtTheOpenAndAfterAReconnect() {
        open();
        call("a", "first");
        durable.close();
        store.sql("ALTER SEQUENCE troupe_node_id_seq RESTART");
        store.sql("ALTER SEQUENCE troupe_receipt_number_seq RESTART");

        try (var proxy = TcpProxy.to(store.url())) {
            open(proxy.reroute(store.url()));
            call("b", "would get the number of a");
            long lastCommit = store.sql("SELECT max(number) FROM troupe_receipt");
            store.sql("ALTER SEQUENCE troupe_receipt_number_seq RESTART");
            proxy.cut();
            call("b", "on the replica");

            assertThat(history("a")).containsExactly("first");
            assertThat(store.sql("SELECT number FROM troupe_receipt ORDER BY n DESC"))
                    .isEqualTo(lastCommit + 1);
            durable.close();
        }
    }

    @Test
    void aLockedTableCostsNeitherTheLeaseNorCommitsNorLoads() throws SQLException {
        open(store.url());
        numbers(6).forEach(n -> durable.projectOnDisk(n, type, Written.class, _ -> {}));
        try (var maintenance = DriverManager.getConnection(store.url())) {
            maintenance.setAutoCommit(false);
            maintenance.createStatement().execute("LOCK troupe_projection");
            call("a", "for the projections");
            eventually(() -> assertThat(backends("wait_event_type = 'Lock'")).isEqualTo(3));

            long beat = store.sql("SELECT beat_at FROM troupe_node");
            assertThat(call("b", "first")).isOne();
            eventually(() ->
                    assertThat(store.sql("SELECT beat_at FROM troupe_node")).isGreaterThan(beat));
        }
    }

    @Test
    void backendsThatWaitForALockDoNotPileUpWhenTheirConnectionsBreak() throws SQLException {
        try (var proxy = TcpProxy.to(store.url());
                var maintenance = DriverManager.getConnection(store.url())) {
            open(proxy.reroute(store.url()));
            call("a", "first");
            maintenance.setAutoCommit(false);
            maintenance.createStatement().execute("LOCK troupe_feed");
            var second = callAsync(diaries.get("a"), "second");

            for (int cut = 0; cut < 5; cut++) {
                long since = store.sql("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint");
                proxy.cut();
                eventually(() -> assertThat(backends(
                                "wait_event_type = 'Lock' AND extract(epoch FROM backend_start) * 1e6 > " + since))
                        .isOne());
                assertThat(backends("wait_event_type = 'Lock'")).isOne();
            }
            maintenance.commit();
            assertThat(second.join()).isEqualTo(2);
            durable.close();
        }
    }

    @Test
    void aUrlThatTheDriverCannotParseDoesNotShowItsPassword() {
        assertThatThrownBy(() -> open("jdbc:postgresql://127.0.0.1:port/shop?password=hunter2"))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("cannot parse")
                .hasMessageNotContaining("hunter2");
    }
}
