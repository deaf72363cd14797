package dev.troupe.durable.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.fixtures.TestPostgres;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGPoolingDataSource;

/** Troupe's statements beside the user's, on a pool of PostgreSQL connections. */
@SuppressWarnings("deprecation") // the driver's own pool, which resets no setting
class ApplicationDatabaseTest {
    private static final String SETTINGS = "SELECT current_user || ' ' || current_setting('search_path')";

    @AutoClose
    private final ActorSystem system = ActorSystem.create("test");

    @AutoClose
    private final TestPostgres postgres = TestPostgres.schema();

    @AutoClose
    private final PGPoolingDataSource pool = new PGPoolingDataSource();

    private final ApplicationDatabase database = new ApplicationDatabase(
            pool, SystemRuntime.of(system).mailContext().scheduler(), "troupe_note", "note {text}");

    @BeforeEach
    void connect() {
        pool.setUrl(postgres.url());
        pool.setDataSourceName(postgres.url());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET LOCAL search_path = tenant",
                "SET search_path = tenant",
                "SET LOCAL ROLE pg_monitor",
                "SET ROLE pg_monitor"
            })
    void theUsersSettingsApplyOnlyToTheUsersStatements(String setting) throws Exception {
        List<String> original = database.transaction(transaction -> transaction.select(SETTINGS, Row::text));

        int rows = database.transaction(transaction -> {
            var user = Session.on(transaction.connection(), Dialect.POSTGRES);
            user.update(setting);
            List<String> changed = user.select(SETTINGS, Row::text);
            int inserted = transaction.update("INSERT INTO {table} VALUES (?), (?)", "a", "b");
            transaction.prepareCommit();
            assertThat(user.select(SETTINGS, Row::text)).isEqualTo(changed).isNotEqualTo(original);
            return inserted;
        });

        assertThat(rows).isEqualTo(2);
        assertThat(database.<List<String>>transaction(transaction -> transaction.select(SETTINGS, Row::text)))
                .isEqualTo(original);
    }

    @Test
    void onlyTheSameKeyEndsAnOpenTransaction() throws Exception {
        List<String> alike = database.transaction(transaction -> transaction.select("""
                SELECT unnest(keys) FROM (SELECT array_agg(n::text) AS keys FROM generate_series(1, 300000) n
                GROUP BY hashtext(n::text) HAVING count(*) > 1 LIMIT 1) colliding""", Row::text));

        assertThat(insideAnother(alike.get(0), alike.get(1))).isOne();
        assertThatThrownBy(() -> insideAnother(alike.get(0), alike.get(0))).isInstanceOf(SQLException.class);
    }

    private int insideAnother(String outerKey, String innerKey) throws Exception {
        return database.transaction(
                outerKey,
                _ -> database.transaction(innerKey, inner -> inner.update("INSERT INTO {table} VALUES ('inner')")));
    }
}
