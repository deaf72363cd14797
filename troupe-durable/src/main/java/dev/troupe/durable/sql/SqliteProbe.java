package dev.troupe.durable.sql;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** SQLite has one writer at a time, so whoever gets the write lock knows that all earlier transactions have ended. */
public record SqliteProbe(Database database, ConnectionTest leadsToStore) implements TransactionProbe {
    /** A question about an application's connection. */
    @FunctionalInterface
    public interface ConnectionTest {
        /** Returns the answer, and leaves the connection's transaction as it is. */
        boolean test(Connection connection) throws SQLException;
    }

    /** Creates the probe of a store in a file. */
    SqliteProbe(Database database, Path file) {
        this(database, connection -> leadsTo(file, connection));
    }

    private static boolean leadsTo(Path file, Connection connection) throws SQLException {
        if (!connection.getMetaData().getDatabaseProductName().equals("SQLite")) {
            return false;
        }
        // Querying a table would begin a read transaction, which SQLite cannot upgrade to a write after another's
        // commit.
        try (var statement = connection.createStatement();
                var main = statement.executeQuery("PRAGMA database_list")) {
            String other = main.next() ? main.getString("file") : "";
            return !other.isEmpty() && Files.isSameFile(Path.of(other), file);
        } catch (IOException e) {
            throw new SQLException("Cannot compare the connection's file with " + file, e);
        }
    }

    @Override
    public Dialect dialect() {
        return Dialect.SQLITE;
    }

    @Override
    public @Nullable String tablePrefix(Connection connection) throws SQLException {
        return leadsToStore.test(connection) ? "main." : null;
    }

    @Override
    public String transactionNumber() {
        return "0";
    }

    @Override
    public void findEnded(Consumer<LongPredicate> action) {
        database.exclusively(_ -> {
            action.accept(_ -> true);
            return true;
        });
    }
}
