package dev.troupe.durable.sql;

import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An open store. Any thread may call it, but not one that gets interrupted: that closes a virtual thread's socket. Every
 * method blocks, and throws {@link TransientStoreException} or another {@link dev.troupe.durable.StoreException}.
 */
public interface Database extends AutoCloseable {
    /** The low bits of a row id, which hold its {@code :ordinal}. The high bits hold its {@code :commit}. */
    int ORDINAL_BITS = 20;

    /** Some statements on one connection. */
    @FunctionalInterface
    interface Work<R extends @Nullable Object> {
        /** Runs them. */
        R run(Session session) throws SQLException;
    }

    /** Returns whether other processes can use it at the same time, so that only a lease can tell who is alive. */
    boolean isShared();

    /** Returns this database through the connections of one purpose. Without this, the purpose is {@code OTHER}. */
    default Database reservedFor(Purpose purpose) {
        return this;
    }

    /** Returns what finds out about applications' transactions, or null if no other connection can reach this database. */
    default @Nullable TransactionProbe probe() {
        return null;
    }

    /**
     * Stores the changes together with the receipt {@code (node, n)}, synced, or nothing. It is the fence: it writes only
     * if the node's row and receipt {@code n - 1} exist and receipt {@code n} does not, so trying again is safe.
     *
     * @return the commit's number, which is above that of every commit that ended before this one began; empty if the
     *     fence refused
     */
    OptionalLong commit(long node, long n, Changes changes);

    /** Returns a name for each commit, of any node, that may have drawn its number and is not yet visible. */
    default List<String> commitsInFlight() {
        return List.of();
    }

    /** Runs a query for each key, in one round trip, and returns the rows of each. */
    <R> List<List<R>> read(Query<R> query, List<Object[]> keys);

    /**
     * Like {@link #read}, but it stops at about a size.
     *
     * @return all rows of the first keys, and at least those of the very first
     */
    default <R> List<List<R>> readSome(Query<R> query, List<Object[]> keys, long maxBytes) {
        return read(query, keys);
    }

    /** Runs statements that only read. */
    <R extends @Nullable Object> R reading(Work<R> work);

    /** Runs statements that each commit on their own. */
    <R extends @Nullable Object> R session(Work<R> work);

    /** Runs one transaction, while no other process runs one through this method. */
    <R extends @Nullable Object> R exclusively(Work<R> work);

    @Override
    void close();
}
