package dev.troupe.examples.soak;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What an administrator, a migration or a backup does to a database that is in use. One thread calls it. */
final class Maintenance implements AutoCloseable {
    private final String url;
    private @Nullable Connection snapshot;

    Maintenance(String url) {
        this.url = url;
    }

    /** Returns Troupe's tables, by name. */
    List<String> tables() throws SQLException {
        var tables = new ArrayList<String>();
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement();
                var rows = statement.executeQuery(
                        "SELECT tablename FROM pg_tables WHERE tablename LIKE 'troupe%' ORDER BY 1")) {
            while (rows.next()) {
                tables.add(rows.getString(1));
            }
        }
        return tables;
    }

    void run(String command) throws SQLException {
        try (var connection = DriverManager.getConnection(url)) {
            execute(connection, command);
        }
    }

    /**
     * Keeps everyone from reading or writing some tables, as {@code VACUUM FULL} or {@code ALTER TABLE} does. Each lock has
     * its own connection, so that they cannot deadlock with a commit.
     */
    void lock(List<String> tables, Duration length) throws InterruptedException, ExecutionException {
        long end = System.nanoTime() + length.toNanos();
        try (var lockers = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<?>> locks = new ArrayList<>();
            for (String table : tables) {
                locks.add(lockers.submit(() -> {
                    try (var connection = DriverManager.getConnection(url)) {
                        connection.setAutoCommit(false);
                        execute(connection, "LOCK TABLE " + table + " IN ACCESS EXCLUSIVE MODE");
                        TimeUnit.NANOSECONDS.sleep(end - System.nanoTime());
                    }
                    return null;
                }));
            }
            for (Future<?> lock : locks) {
                lock.get();
            }
        }
    }

    /**
     * Opens a transaction whose snapshot keeps dead rows from being removed, as a long backup does. It stays open through
     * the faults that follow, until the database crashes or this is called again.
     */
    void holdSnapshot() throws SQLException {
        close();
        Connection connection = DriverManager.getConnection(url);
        snapshot = connection;
        connection.setAutoCommit(false);
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        execute(connection, "SELECT pg_current_xact_id()");
    }

    private static void execute(Connection connection, String command) throws SQLException {
        try (var statement = connection.createStatement()) {
            statement.execute(command);
        }
    }

    @Override
    public void close() throws SQLException {
        if (snapshot != null) {
            snapshot.close();
        }
    }
}
