package dev.troupe.durable.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Runs plain statements on one connection. They have {@code ?} parameters, and may use the words of {@link Dialect}. */
public sealed class Session permits PostgresSession, MemorySession {
    /** Sets a statement's parameters. */
    interface Binder {
        void bind(PreparedStatement statement) throws SQLException;
    }

    /** Reads the result of a statement that has run. */
    interface ResultReader<R> {
        R read(PreparedStatement statement) throws SQLException;
    }

    private final Connection connection;
    private final UnaryOperator<String> spelling;

    Session(Connection connection, UnaryOperator<String> spelling) {
        this.connection = connection;
        this.spelling = spelling;
    }

    /** Returns a session on an application's connection. Its statements join whatever transaction is open there. */
    public static Session on(Connection connection, Dialect dialect) {
        return new Session(connection, dialect::spell);
    }

    /** Runs a statement, and returns how many rows it changed. */
    public final int update(String sql, @Nullable Object... values) throws SQLException {
        return execute(spelling.apply(sql), statement -> bind(statement, values), PreparedStatement::getUpdateCount);
    }

    /** Runs a statement that returns rows. */
    public final <R> List<R> select(String sql, Row.Mapper<R> mapper, @Nullable Object... values) throws SQLException {
        return execute(spelling.apply(sql), statement -> bind(statement, values), statement -> {
            try (ResultSet result = statement.getResultSet()) {
                return new Row(result).readAll(mapper, Long.MAX_VALUE);
            }
        });
    }

    /** Returns whether statements find a table of this name. */
    public boolean hasTable(String name) throws SQLException {
        return !select("SELECT 1 FROM sqlite_schema WHERE name = ?", Row::number, name)
                .isEmpty();
    }

    /** Prepares the open transaction for DDL, which may take long and must create tables beside the existing ones. */
    public void beginMigration() throws SQLException {}

    /** Moves forward any sequence that would hand out a number for the second time. Call it in an exclusive transaction. */
    public void repairSequences() throws SQLException {}

    /** Waits for the open transactions that have written a table, and holds off new ones until this transaction ends. */
    public void awaitWriters(String table) throws SQLException {}

    <R> R execute(String sql, Binder binder, ResultReader<R> reader) throws SQLException {
        try (var statement = connection.prepareStatement(sql)) {
            binder.bind(statement);
            statement.execute();
            return reader.read(statement);
        }
    }

    final Connection connection() {
        return connection;
    }

    static void bind(PreparedStatement statement, @Nullable Object[] values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i] instanceof String text ? TextEscapes.escape(text) : values[i]);
        }
    }
}
