package dev.troupe.durable.sql;

import dev.troupe.Backoff;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.core.spi.thread.Scheduler;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL or SQLite database of the application's, in which the user's SQL and Troupe's record of it commit together
 * (D11). It may or may not be the store's database. Any thread may call it, and every method blocks.
 *
 * <p>That record is one table, which statements call {@code {table}}. It is found or created at the first use, and from then
 * on named with its schema, so the user's SQL may change the search path. If it has been dropped, it is created again.
 */
public final class ApplicationDatabase {
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(2), Duration.ofMillis(200));
    private static final int ATTEMPTS = 20;
    private static final int MAX_CAUSES = 16;
    private static final Set<String> CONFLICT_STATES = Set.of("40001", "40P01"); // serialization failure, deadlock
    private static final String SQLITE_BUSY = "[SQLITE_BUSY";

    private static final String FIND_TABLE =
            "SELECT relnamespace::regnamespace || '.' || relname FROM pg_class WHERE oid = to_regclass(?)";

    /** The statements of one transaction. It runs again after a serialization failure. */
    @FunctionalInterface
    public interface TransactionWork<R extends @Nullable Object> {
        /** Runs them. */
        R run(ApplicationTransaction transaction) throws Exception;
    }

    private final DataSource source;
    private final Scheduler scheduler;
    private final String table;
    private final String columns;
    private volatile @Nullable String qualifiedTable;

    /**
     * Wraps a data source. It does no I/O.
     *
     * @param columns those of the table, which may use the types {@code {text}} and {@code {bytes}}
     */
    public ApplicationDatabase(DataSource source, Scheduler scheduler, String table, String columns) {
        this.source = Objects.requireNonNull(source, "The data source is null");
        this.scheduler = scheduler;
        this.table = table;
        this.columns = columns;
    }

    /** Like {@link #transaction(String, TransactionWork)}, with no key. */
    public <R extends @Nullable Object> R transaction(TransactionWork<R> work) throws Exception {
        return transaction(null, work);
    }

    /**
     * Runs and commits a transaction, at the data source's own isolation level. After a serialization failure or a
     * deadlock it starts again, up to 20 times. The connection goes back as it came.
     *
     * @param key ends any other open transaction with this key, such as that of a paused node, whose row locks would
     *     otherwise hold this one up for as long as the pause lasts. SQLite has no way to do that.
     * @throws Exception what the work or the database threw. If that was the commit, it may have taken effect.
     */
    public <R extends @Nullable Object> R transaction(@Nullable String key, TransactionWork<R> work) throws Exception {
        String known = qualifiedTable;
        if (known != null) {
            try {
                return transaction(known, key, work);
            } catch (ApplicationTransaction.MissingTableException _) {
                qualifiedTable = null;
            }
        }
        String found = retrying(this::findOrCreateTable);
        qualifiedTable = found;
        return transaction(found, key, work);
    }

    private <R extends @Nullable Object> R transaction(String qualified, @Nullable String key, TransactionWork<R> work)
            throws Exception {
        return this.<R>retrying(transaction -> {
            transaction.begin(qualified, key);
            return work.run(transaction);
        });
    }

    private <R extends @Nullable Object> R retrying(TransactionWork<R> work) throws Exception {
        var retry = new Retry(scheduler, BACKOFF);
        while (true) {
            try {
                return attempt(work);
            } catch (Exception e) {
                if (!isConflict(e) || retry.failures() + 1 >= ATTEMPTS || !retry.pauseAfter(e, () -> false)) {
                    throw e;
                }
            }
        }
    }

    /** Returns the table's name with its schema. If the table exists, no DDL is run. */
    private String findOrCreateTable(ApplicationTransaction transaction) throws SQLException {
        boolean postgres = transaction.isPostgres();
        String ddl = "CREATE TABLE IF NOT EXISTS " + table + " ("
                + columns.replace("{text}", "text").replace("{bytes}", postgres ? "bytea" : "blob") + ")";
        if (!postgres) {
            create(transaction, ddl); // to look first would be a read, after which SQLite may refuse to write
            return "main." + table;
        } else if (transaction.select(FIND_TABLE, Row::text, table).isEmpty()) {
            create(transaction, ddl);
        }
        return transaction.select(FIND_TABLE, Row::text, table).getFirst();
    }

    private static void create(ApplicationTransaction transaction, String ddl) throws SQLException {
        try {
            if (transaction.isPostgres()) { // two that create one table at once would collide in the catalog
                transaction.update("SELECT pg_advisory_xact_lock(hashtext('troupe'), hashtext(current_schema()))");
            }
            transaction.update(ddl);
        } catch (SQLException e) {
            throw new SQLException(
                    "Cannot create Troupe's table in the data source: " + e.getMessage()
                            + ". If its role may not run DDL, have another run: " + ddl,
                    e.getSQLState(),
                    e);
        }
    }

    private <R extends @Nullable Object> R attempt(TransactionWork<R> work) throws Exception {
        try (Connection connection = source.getConnection()) {
            var transaction = new ApplicationTransaction(connection);
            boolean autoCommit = connection.getAutoCommit();
            connection.setAutoCommit(false);
            R result;
            try {
                result = work.run(transaction);
                transaction.prepareCommit();
                connection.commit();
            } catch (Throwable failure) {
                try {
                    connection.rollback();
                    connection.setAutoCommit(autoCommit); // only after the rollback, since it would commit
                } catch (SQLException lost) {
                    failure.addSuppressed(lost);
                }
                throw failure;
            } finally {
                transaction.end();
            }
            connection.setAutoCommit(autoCommit);
            return result;
        }
    }

    /** Looks through the causes too, since the user's SQL library may wrap the driver's exception. */
    private static boolean isConflict(Throwable failure) {
        Throwable next = failure;
        for (int depth = 0; next != null && depth < MAX_CAUSES; depth++, next = next.getCause()) {
            if (next instanceof SQLException e
                    && (CONFLICT_STATES.contains(String.valueOf(e.getSQLState()))
                            || String.valueOf(e.getMessage()).startsWith(SQLITE_BUSY))) {
                return true;
            }
        }
        return false;
    }
}
