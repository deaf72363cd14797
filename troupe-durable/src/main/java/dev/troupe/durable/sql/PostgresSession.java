package dev.troupe.durable.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session on PostgreSQL that behaves the same whatever the defaults of the server, the role and the driver are.
 *
 * <p>Each statement is sent in one round trip, together with its own {@code BEGIN}, settings and {@code COMMIT}. No setting
 * outlives its transaction, so a borrowed or a PgBouncer connection is left as it was. Each statement also starts with a
 * comment, the tag, by which {@link #awaitsAbandonedBackend} finds it in {@code pg_stat_activity}.
 */
final class PostgresSession extends Session {
    /** Exempts a transaction from {@code statement_timeout}. */
    static final String UNTIMED =
            ", CASE WHEN current_setting('statement_timeout') <> '0' THEN set_config('statement_timeout', '0', true) END";

    // A plan is made once and kept, perhaps while its table is empty, so it must not depend on the table's size.
    private static final List<String> PLANNER_OFF =
            List.of("enable_seqscan", "enable_bitmapscan", "enable_hashjoin", "enable_mergejoin");

    private static final String BEGIN = """
            BEGIN ISOLATION LEVEL READ COMMITTED;
            SELECT set_config('plan_cache_mode', 'force_generic_plan', true), set_config('client_min_messages', 'warning', true),
              CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END"""
            + Stream.concat(PLANNER_OFF.stream(), Stream.of("jit"))
                    .map(setting -> ", set_config('" + setting + "', 'off', true)")
                    .collect(Collectors.joining());
    private static final int RESULTS_OF_BEGIN = 2;

    // Existing tables may be anywhere on the search path. New ones go into its first schema.
    private static final String SCHEMA = """
            coalesce((SELECT nspname::text FROM pg_namespace WHERE oid =
              (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('troupe_format'))), current_schema()::text)""";

    // A backend that has written something is left to finish. Ending one that waits for a standby would make its commit
    // visible before it is replicated, and ending a slow commit would only have it start again.
    private static final String END_ABANDONED = """
            SELECT CASE WHEN backend_xid IS NULL OR wait_event_type = 'Client' THEN pg_terminate_backend(pid)::int END
            FROM pg_stat_activity WHERE state <> 'idle' AND pid <> pg_backend_pid() AND starts_with(ltrim(query, ?), ?)""";

    private final String tag;
    private boolean inTransaction;

    PostgresSession(Connection connection, String tag) {
        super(connection, Dialect.POSTGRES::spell);
        this.tag = tag;
    }

    @Override
    <R> R execute(String sql, Binder binder, ResultReader<R> reader) throws SQLException {
        return execute("", sql, binder, reader);
    }

    /**
     * Runs a statement.
     *
     * @param settings further columns for the select list that sets up the statement's transaction
     */
    <R> R execute(String settings, String sql, Binder binder, ResultReader<R> reader) throws SQLException {
        if (inTransaction) {
            return super.execute(tag + sql, binder, reader);
        }
        try {
            return super.execute(BEGIN + settings + ";" + tag + sql + "\n;" + tag + "COMMIT", binder, statement -> {
                checkReplicated(statement);
                for (int i = 0; i < RESULTS_OF_BEGIN; i++) {
                    statement.getMoreResults();
                }
                return reader.read(statement);
            });
        } catch (SQLException e) {
            rollBack(e);
            throw e;
        }
    }

    /** Runs work as one transaction, while no other process does so on the same tables. */
    <R extends @Nullable Object> R exclusively(Database.Work<R> work) throws SQLException {
        inTransaction = true;
        try {
            update(BEGIN + ", set_config('idle_in_transaction_session_timeout', '5s', true);" + tag
                    + "SELECT pg_advisory_xact_lock(hashtext('troupe'), hashtext(" + SCHEMA + "))");
            R result = work.run(this);
            execute("COMMIT", _ -> {}, PostgresSession::checkReplicated);
            return result;
        } catch (SQLException | RuntimeException | Error e) {
            rollBack(e);
            throw e;
        } finally {
            inTransaction = false;
        }
    }

    /** Ends what an earlier connection with this tag left running, and returns whether any such backend still exists. */
    boolean awaitsAbandonedBackend() throws SQLException {
        return !select(END_ABANDONED, Row::number, " \n", tag).isEmpty();
    }

    @Override
    public boolean hasTable(String name) throws SQLException {
        // Unlike to_regclass, a scan of the catalog sees a table that was committed while this waited for its lock.
        return !select("""
                SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relname = ?::name AND n.nspname = ANY (current_schemas(false))""", Row::number, name).isEmpty();
    }

    @Override
    public void beginMigration() throws SQLException {
        connection().setNetworkTimeout(Runnable::run, 0); // the pool sets it again for the next use
        update("SELECT set_config('search_path', coalesce(quote_ident(" + SCHEMA + "), ''), true)" + UNTIMED);
        for (String setting : PLANNER_OFF) {
            update("SET LOCAL " + setting + " TO DEFAULT");
        }
    }

    @Override
    public void repairSequences() throws SQLException {
        Sequences.repair(this);
    }

    @Override
    public void awaitWriters(String table) throws SQLException {
        update("LOCK TABLE " + table + " IN SHARE MODE");
    }

    private void rollBack(Throwable failure) {
        try (var statement = connection().createStatement()) {
            statement.execute("ROLLBACK");
        } catch (SQLException connectionIsGone) {
            failure.addSuppressed(connectionIsGone);
        }
    }

    /** If a commit's wait for a synchronous standby is cancelled, the server reports success and adds a warning. */
    private static boolean checkReplicated(PreparedStatement statement) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            if ("SyncRepWaitForLSN".equals(routineOf(warning))) {
                throw new SQLException("A commit may not have reached the standby: " + warning.getMessage(), "40003");
            }
        }
        return true;
    }

    /** The server translates its messages, but not the name of the C function that sent one. The driver is optional. */
    private static @Nullable Object routineOf(SQLWarning warning) {
        try {
            Object message =
                    warning.getClass().getMethod("getServerErrorMessage").invoke(warning);
            return message.getClass().getMethod("getRoutine").invoke(message);
        } catch (ReflectiveOperationException notFromTheServer) {
            return null;
        }
    }
}
