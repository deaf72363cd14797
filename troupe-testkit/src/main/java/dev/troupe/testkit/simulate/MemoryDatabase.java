package dev.troupe.testkit.simulate;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Sqlite;
import dev.troupe.durable.sql.TransientStoreException;
import java.sql.Connection;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * SQLite in memory, which Troupe's nodes and the application's connections all use. It has one real connection. So while an
 * application's transaction is open, everyone else waits, as the writers of an SQLite file do. Any thread may call it.
 */
public final class MemoryDatabase implements AutoCloseable {
    private static final long FIRST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 100_000_000;
    private static final long BUSY_TIMEOUT_NANOS = 3_000_000_000L; // as that of the SQLite driver

    private final Sqlite sqlite;
    private final LongConsumer pause;
    private @Nullable MemoryConnection inTransaction; // guarded by this

    /**
     * Takes over a database.
     *
     * @param pause blocks for so many nanoseconds, which under a simulation are virtual
     */
    public MemoryDatabase(Sqlite sqlite, LongConsumer pause) {
        this.sqlite = sqlite;
        this.pause = pause;
    }

    /** Returns the database for use inside {@link #whenFree}. */
    Sqlite sqlite() {
        return sqlite;
    }

    /** Returns the database for a fault that cannot wait. It rolls back the open transaction, as a server might. */
    synchronized Database endingTransaction() {
        if (inTransaction != null) {
            inTransaction.markLost();
            end(inTransaction, "ROLLBACK");
        }
        return sqlite;
    }

    /** Runs work that does not block, once no transaction but the caller's own is open. */
    <R extends @Nullable Object> R whenFree(@Nullable MemoryConnection caller, Supplier<R> work) {
        for (long waited = 0; waited < BUSY_TIMEOUT_NANOS; ) {
            synchronized (this) {
                if (inTransaction != null && inTransaction.isOrphaned()) {
                    var _ = endingTransaction();
                }
                if (inTransaction == null || inTransaction.equals(caller)) {
                    return work.get();
                }
            }
            long nanos = Math.clamp(waited, FIRST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
            pause.accept(nanos);
            waited += nanos;
        }
        throw new TransientStoreException("[SQLITE_BUSY] An open transaction holds the store in memory", null);
    }

    /** Begins a connection's transaction unless it has begun. Call it inside {@link #whenFree}. */
    synchronized void begin(MemoryConnection connection) {
        if (inTransaction == null) {
            execute("BEGIN");
            inTransaction = connection;
        }
    }

    /** Commits or rolls back a connection's transaction, if it has one. */
    synchronized void end(MemoryConnection connection, String statement) {
        if (connection.equals(inTransaction)) {
            execute(statement);
            inTransaction = null;
        }
    }

    /** Returns the one real connection. */
    Connection connection() {
        return sqlite.memoryConnection();
    }

    private void execute(String sql) {
        sqlite.session(session -> session.update(sql));
    }

    @Override
    public void close() {
        sqlite.close();
    }
}
