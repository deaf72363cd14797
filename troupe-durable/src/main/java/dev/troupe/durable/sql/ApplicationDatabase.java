package dev.troupe.durable.sql;

import dev.troupe.Backoff;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.core.spi.thread.Scheduler;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL or SQLite database of the application's, in which the user's SQL and Troupe's record of it commit together
 * (D11). It may or may not be the store's database. Any thread may call it, and every method blocks.
 */
public final class ApplicationDatabase {
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(2), Duration.ofMillis(200));
    private static final int ATTEMPTS = 20;
    private static final int MAX_CAUSES = 16;
    private static final Set<String> CONFLICT_STATES = Set.of("40001", "40P01"); // serialization failure, deadlock
    private static final String SQLITE_BUSY = "[SQLITE_BUSY";

    // Also fails if an earlier statement did, in which case the driver's commit() would roll back and return normally.
    private static final String BEFORE_COMMIT = "SELECT CASE current_setting('synchronous_commit')"
            + " WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";

    /** The statements of one transaction. It runs again after a serialization failure. */
    @FunctionalInterface
    public interface TransactionWork<R extends @Nullable Object> {
        /** Runs them. */
        R run(ApplicationTransaction transaction) throws Exception;
    }

    private final DataSource source;
    private final Scheduler scheduler;
    private final Set<String> knownTables = ConcurrentHashMap.newKeySet();

    /** Wraps a data source. It does no I/O. */
    public ApplicationDatabase(DataSource source, Scheduler scheduler) {
        this.source = Objects.requireNonNull(source, "The data source is null");
        this.scheduler = scheduler;
    }

    /**
     * Runs and commits a transaction, at the data source's own isolation level. After a serialization failure or a
     * deadlock it starts again, up to 20 times. The connection goes back as it came.
     *
     * @throws Exception what the work or the database threw. If that was the commit, it may have taken effect.
     */
    public <R extends @Nullable Object> R transaction(TransactionWork<R> work) throws Exception {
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

    /**
     * Creates a table unless it exists, in which case no DDL is run. Only the first call for a name does any I/O.
     *
     * @param columns may use the types {@code {text}} and {@code {bytes}}
     */
    public void createTable(String name, String columns) throws Exception {
        if (knownTables.contains(name)) {
            return;
        }
        transaction(transaction -> {
            boolean postgres = transaction.isPostgres();
            String exists = postgres
                    ? "SELECT 1 WHERE to_regclass(?) IS NOT NULL"
                    : "SELECT 1 FROM sqlite_schema WHERE name = ?";
            if (transaction.select(exists, Row::number, name).isEmpty()) {
                String ddl = "CREATE TABLE IF NOT EXISTS " + name + " ("
                        + columns.replace("{text}", "text").replace("{bytes}", postgres ? "bytea" : "blob") + ")";
                create(transaction, ddl);
            }
            return null;
        });
        knownTables.add(name);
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
                if (transaction.isPostgres()) {
                    transaction.update(BEFORE_COMMIT);
                }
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
