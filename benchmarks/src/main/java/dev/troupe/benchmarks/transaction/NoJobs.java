package dev.troupe.benchmarks.transaction;

import dev.troupe.benchmarks.durable.Loads;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.function.Consumer;

/** Inserts a row for each job, which nobody reads. No library that writes in the caller's transaction can do less. */
final class NoJobs implements Jobs {
    private final Consumer<String> handler;

    NoJobs(String url, Consumer<String> handler) throws SQLException {
        this.handler = handler;
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement()) {
            statement.execute("CREATE TABLE jobs (id text PRIMARY KEY, input text)");
        }
    }

    @Override
    public void start(Connection transaction, String id) {
        try (var insert = transaction.prepareStatement("INSERT INTO jobs VALUES (?, ?)")) {
            insert.setString(1, id);
            insert.setString(2, Loads.TEXT);
            insert.execute();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        handler.accept(id);
    }

    @Override
    public String unfinished() {
        return "SELECT 1 WHERE false";
    }

    @Override
    public void close() {}
}
