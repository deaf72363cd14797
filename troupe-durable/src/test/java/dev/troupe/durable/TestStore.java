package dev.troupe.durable;

import dev.troupe.fixtures.TestPostgres;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Locale;

/** An empty store of either kind, with a side door for looking at its tables and damaging them. */
public record TestStore(String url, Runnable cleanUp) implements AutoCloseable {
    private static final String SQLITE_URL = "jdbc:sqlite:";

    public enum Kind {
        SQLITE,
        POSTGRES;

        public TestStore create(Path directory) {
            if (this == SQLITE) {
                return new TestStore(SQLITE_URL + directory.resolve("store.db"), () -> {});
            }
            var schema = TestPostgres.schema();
            return new TestStore(schema.url(), schema::close);
        }

        /** Returns a store that holds the dump of what 0.1.0 wrote. */
        public TestStore restoreFormat1(Path directory) throws IOException, SQLException {
            TestStore store = create(directory);
            try (var dump = TestStore.class.getResourceAsStream(
                            "/format-1/" + name().toLowerCase(Locale.ROOT) + ".sql");
                    var connection = DriverManager.getConnection(store.url());
                    var statement = connection.createStatement()) {
                statement.executeUpdate(new String(dump.readAllBytes(), StandardCharsets.UTF_8));
            }
            return store;
        }
    }

    public static Store at(String url) {
        return url.startsWith(SQLITE_URL)
                ? Store.sqlite(Path.of(url.substring(SQLITE_URL.length())))
                : Store.postgres(url);
    }

    public Store store() {
        return at(url);
    }

    /** Runs a statement, and returns its first value or the number of rows that it changed. */
    public long sql(String sql, Object... values) {
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            if (!statement.execute()) {
                return statement.getUpdateCount();
            }
            try (var result = statement.getResultSet()) {
                result.next();
                return result.getLong(1);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public long rows(String table) {
        return sql("SELECT count(*) FROM troupe_" + table);
    }

    @Override
    public void close() {
        cleanUp.run();
    }
}
