package dev.troupe.durable;

import dev.troupe.fixtures.TestPostgres;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;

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
