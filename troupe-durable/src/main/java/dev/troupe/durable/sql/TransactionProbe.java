package dev.troupe.durable.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Finds out about the transactions that an application runs on the store's database, through connections of its own. */
public interface TransactionProbe {
    /** Returns the kind of database. */
    Dialect dialect();

    /** Returns whether a transaction that has written holds up every other write, the store's own included. */
    default boolean hasOneWriter() {
        return dialect() == Dialect.SQLITE;
    }

    /**
     * Returns what goes before the name of a table of Troupe's on this connection, or null if it leads elsewhere. It leaves
     * the connection's transaction as it is, whatever the database.
     */
    @Nullable
    String tablePrefix(Connection connection) throws SQLException;

    /** Returns an SQL expression for the number of the transaction that it runs in. */
    String transactionNumber();

    /**
     * Tells an action which transactions have committed or rolled back. On SQLite it blocks until they all have, and no other
     * can write while the action runs.
     */
    void findEnded(Consumer<LongPredicate> action);
}
