package dev.troupe.durable.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Plain statements with {@code ?} parameters. These words in braces stand for what the two databases spell differently:
 * the column types {@code {text}}, {@code {bytes}} and {@code {serial}} (a primary key that is never used twice); {@code
 * {clustered}} after a table of small rows that is read by ranges of its key, or {@code {inline}} after one whose values of a few kilobytes are
 * not worth compressing; and {@code {now}}, the database's clock in milliseconds.
 */
public final class Session {
    private final Connection connection;
    private final Map<String, String> dialect;

    Session(Connection connection, Map<String, String> dialect) {
        this.connection = connection;
        this.dialect = dialect;
    }

    /** Runs a statement, and returns how many rows it changed. */
    public int update(String sql, @Nullable Object... values) throws SQLException {
        try (var statement = prepare(sql)) {
            bind(statement, values);
            statement.execute();
            return statement.getUpdateCount();
        }
    }

    /** Runs a statement that returns rows. */
    public <R> List<R> select(String sql, Row.Mapper<R> mapper, @Nullable Object... values) throws SQLException {
        try (var statement = prepare(sql)) {
            bind(statement, values);
            return rows(statement, mapper, Long.MAX_VALUE);
        }
    }

    /** Returns whether a table exists. */
    public boolean hasTable(String name) throws SQLException {
        return !select("SELECT 1 FROM {tables} WHERE name = ?", Row::number, name)
                .isEmpty();
    }

    Connection connection() {
        return connection;
    }

    static <R> List<R> rows(PreparedStatement statement, Row.Mapper<R> mapper, long bytes) throws SQLException {
        try (var result = statement.executeQuery()) {
            var rows = new ArrayList<R>();
            for (var row = new Row(result); row.bytesRead() < bytes && row.next(); ) {
                rows.add(mapper.map(row));
            }
            return rows;
        }
    }

    static void bind(PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i] instanceof String text ? TextEscapes.escape(text) : values[i]);
        }
    }

    private PreparedStatement prepare(String sql) throws SQLException {
        for (var word : dialect.entrySet()) {
            sql = sql.replace(word.getKey(), word.getValue());
        }
        return connection.prepareStatement(sql);
    }
}
