package dev.troupe.durable.sql;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An open transaction in an {@link ApplicationDatabase}: Troupe's own statements, and a connection for the user's. */
public final class ApplicationTransaction {
    // Ends the backend that holds an advisory lock of two keys in this database.
    private static final String END_HOLDER = """
            SELECT pg_terminate_backend(pid) FROM pg_locks
            WHERE locktype = 'advisory' AND granted AND objsubid = 2 AND pid <> pg_backend_pid()
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND classid = to_regclass(?)::oid AND objid = hashtext(?)::oid""";

    private final Connection connection;
    private final Connection guarded;
    private final boolean postgres;
    private final Session session;
    private volatile boolean ended;

    ApplicationTransaction(Connection connection) throws SQLException {
        this.connection = connection;
        String product = connection.getMetaData().getDatabaseProductName();
        postgres = product.equals("PostgreSQL");
        if (!postgres && !product.equals("SQLite")) {
            throw new IllegalArgumentException(
                    "The data source must lead to PostgreSQL or SQLite, but leads to " + product);
        }
        session = Session.on(connection, postgres ? Dialect.POSTGRES : Dialect.SQLITE);
        guarded = (Connection) Proxy.newProxyInstance(
                Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, this::forward);
    }

    /**
     * Returns the connection for the user's code. It refuses to end the transaction, ignores {@code close}, and refuses
     * everything once the transaction is over. Savepoints work.
     */
    public Connection connection() {
        return guarded;
    }

    /** Runs a statement with {@code ?} parameters, and returns how many rows it changed. */
    public int update(String sql, @Nullable Object... values) throws SQLException {
        return session.update(sql, values);
    }

    /** Runs a statement that returns rows. */
    public <R> List<R> select(String sql, Row.Mapper<R> mapper, @Nullable Object... values) throws SQLException {
        return session.select(sql, mapper, values);
    }

    /**
     * Ends any other open transaction that has called this with the same key, such as that of a paused node, whose row
     * locks would otherwise hold this one up for as long as the pause lasts. It does nothing on SQLite.
     *
     * @param table the existing table of Troupe's that the key belongs to
     */
    public void displaceOthers(String table, String key) throws SQLException {
        String arguments = "(to_regclass(?)::oid::integer, hashtext(?))";
        if (postgres
                && select("SELECT 1 WHERE pg_try_advisory_xact_lock" + arguments, Row::number, table, key)
                        .isEmpty()) {
            update(END_HOLDER, table, key);
            update("SELECT pg_advisory_xact_lock" + arguments, table, key);
        }
    }

    boolean isPostgres() {
        return postgres;
    }

    void end() {
        ended = true;
    }

    @SuppressWarnings("ReferenceEquality") // a connection is its identity
    private @Nullable Object forward(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        String name = method.getName();
        if (name.equals("close")) {
            return null;
        } else if (name.equals("equals") && arguments != null) {
            return proxy == arguments[0];
        } else if (ended && method.getDeclaringClass() != Object.class) {
            throw new IllegalStateException("The transaction is over. Use its connection only during the call.");
        } else if (name.equals("commit")
                || (name.equals("rollback") && arguments == null)
                || (name.equals("setAutoCommit") && arguments != null && (Boolean) arguments[0])) {
            throw new IllegalStateException("Do not call " + name
                    + ": Troupe commits this transaction together with its progress. To roll it back, throw.");
        }
        try {
            return method.invoke(connection, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
