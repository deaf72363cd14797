package dev.troupe.durable.sql;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An open transaction in an {@link ApplicationDatabase}: Troupe's own statements, and a connection for the user's. */
public final class ApplicationTransaction {
    /** Troupe's table has been dropped. Nothing has run in the transaction. */
    static final class MissingTableException extends SQLException {
        private static final long serialVersionUID = 1;

        MissingTableException(String table) {
            super("The table " + table + " has been dropped");
        }
    }

    /** The settings that decide what a statement's names mean, and what it may do. */
    private record Settings(String role, String searchPath) {}

    // Keys are hashed to 64 bits. With 32, unrelated transactions of a busy node would end each other about once a day.
    private static final String LOCK = "hashtextextended(?, 0)";
    private static final String BEGIN = "SELECT current_setting('role'), current_setting('search_path'),"
            + " pg_try_advisory_xact_lock(" + LOCK + ")::int WHERE to_regclass(?) IS NOT NULL";
    private static final String END_HOLDER = """
            SELECT pg_terminate_backend(pid) FROM pg_locks
            WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND pid <> pg_backend_pid()
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND (classid::bigint << 32) | objid::bigint =\s""" + LOCK;

    // Also fails if an earlier statement did, in which case the driver's commit() would roll back and return normally.
    private static final String SYNC_COMMIT = "SELECT CASE current_setting('synchronous_commit')"
            + " WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";

    // Gives the session a setting's old value back, and keeps the user's value until the commit.
    private static final String RESTORE = """
            , (SELECT set_config('%1$s', old, false) || set_config('%1$s', new, true)
            FROM (SELECT ?::text AS old, current_setting('%1$s') AS new OFFSET 0) setting WHERE old <> new)""";
    private static final String RESTORE_AND_SYNC_COMMIT =
            SYNC_COMMIT + RESTORE.formatted("role") + RESTORE.formatted("search_path");

    private final Connection connection;
    private final Connection guarded;
    private final boolean postgres;
    private final Session session;
    private String table = "";
    private @Nullable Settings original; // on PostgreSQL
    private boolean lent; // the user's code has the connection, and may have changed the settings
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
        lent = true;
        return guarded;
    }

    /** Runs a statement with {@code ?} parameters, and returns how many rows it changed. It may follow the user's code. */
    public int update(String sql, @Nullable Object... values) throws SQLException {
        String named = sql.replace("{table}", table);
        if (!lent || original == null) {
            return session.update(named, values);
        }
        var all = new ArrayList<@Nullable Object>(Arrays.<@Nullable Object>asList(values));
        all.addFirst(original.role());
        // The user's role is put back after the statement, for deferred triggers.
        String inOwnRole = """
                SELECT set_config('troupe.role', current_setting('role'), true), set_config('role', ?, true);
                %s;
                SELECT set_config('role', current_setting('troupe.role'), true)""".formatted(named);
        return session.execute(inOwnRole, statement -> Session.bind(statement, all.toArray()), statement -> {
            statement.getMoreResults();
            return statement.getUpdateCount();
        });
    }

    /** Runs a statement that returns rows. Call it before the user's code. */
    public <R> List<R> select(String sql, Row.Mapper<R> mapper, @Nullable Object... values) throws SQLException {
        return session.select(sql.replace("{table}", table), mapper, values);
    }

    /** Checks that Troupe's table exists, and takes the key's lock, or on SQLite the one write lock. */
    void begin(String qualifiedTable, @Nullable String key) throws SQLException {
        table = qualifiedTable;
        if (postgres) {
            beginOnPostgres(key == null ? null : table + " " + key);
            return;
        }
        try {
            update("DELETE FROM {table} WHERE false"); // after a read, SQLite would refuse the lock instead of waiting
        } catch (SQLException e) {
            throw String.valueOf(e.getMessage()).contains("no such table") ? new MissingTableException(table) : e;
        }
    }

    private void beginOnPostgres(@Nullable String lock) throws SQLException {
        record Begun(Settings settings, boolean locked) {}
        Begun begun =
                select(BEGIN, row -> new Begun(new Settings(row.text(), row.text()), row.number() == 1), lock, table)
                        .stream()
                        .findFirst()
                        .orElseThrow(() -> new MissingTableException(table));
        original = begun.settings();
        if (lock != null && !begun.locked()) {
            update(END_HOLDER, lock);
            update("SELECT pg_advisory_xact_lock(" + LOCK + ")", lock);
        }
    }

    /** Makes sure that the commit is synced, and that the connection goes back with the role and search path it came with. */
    void prepareCommit() throws SQLException {
        if (lent && original != null) {
            session.update(RESTORE_AND_SYNC_COMMIT, original.role(), original.searchPath());
        } else if (postgres) {
            session.update(SYNC_COMMIT);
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
