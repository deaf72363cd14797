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
record SqliteProbe(Database database, Path file) implements TransactionProbe {
    @Override
    public Dialect dialect() {
        return Dialect.SQLITE;
    }

    @Override
    public @Nullable String tablePrefix(Connection connection) throws SQLException {
        if (!connection.getMetaData().getDatabaseProductName().equals("SQLite")) {
            return null;
        }
        // A query of a table would start a read, which could not become a write after somebody else's commit.
        try (var statement = connection.createStatement();
                var main = statement.executeQuery("PRAGMA database_list")) {
            String other = main.next() ? main.getString("file") : "";
            return !other.isEmpty() && Files.isSameFile(Path.of(other), file) ? "main." : null;
        } catch (IOException e) {
            throw new SQLException("Cannot compare the connection's file with " + file, e);
        }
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
