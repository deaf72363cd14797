package dev.troupe.durable.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;

/**
 * The session of an SQLite database in memory that stands in for a shared server, with a clock of the test's choice. It
 * keeps its prepared statements, since simulated nodes repeat a few of them all the time. Guarded by its link's lock.
 */
final class MemorySession extends Session {
    private static final int LONGEST_KEPT = 1500; // longer statements list shards, and do not come again
    private static final int MOST_KEPT = 1000;
    private static final String SERVER = "troupe_simulated_server"; // one row, with its time

    private final LongSupplier nowMillis;
    private final Map<String, PreparedStatement> idle = new HashMap<>(); // closing the connection closes them

    MemorySession(Connection connection, LongSupplier nowMillis) throws SQLException {
        super(connection, spelling());
        this.nowMillis = nowMillis;
        update("PRAGMA temp_store = MEMORY");
        super.execute("CREATE TEMP TABLE " + SERVER + " AS SELECT 0 AS now", _ -> {}, _ -> true);
    }

    /** The time is in a table, so that it is no part of a statement's text. */
    private static UnaryOperator<String> spelling() {
        Map<String, String> spelled = new HashMap<>();
        UnaryOperator<String> spell = sql -> Dialect.SQLITE.spell(
                sql.replace("{shared}", "true").replace("{now}", "(SELECT now FROM " + SERVER + ")"));
        return sql -> isKept(sql, spelled) || spelled.containsKey(sql)
                ? spelled.computeIfAbsent(sql, spell)
                : spell.apply(sql);
    }

    private static boolean isKept(String sql, Map<String, ?> kept) {
        return sql.length() <= LONGEST_KEPT && kept.size() < MOST_KEPT;
    }

    @Override
    <R> R execute(String sql, Binder binder, ResultReader<R> reader) throws SQLException {
        if (sql.contains(SERVER)) {
            run(
                    "UPDATE " + SERVER + " SET now = ?",
                    statement -> statement.setLong(1, nowMillis.getAsLong()),
                    _ -> true);
        }
        return run(sql, binder, reader);
    }

    private <R> R run(String sql, Binder binder, ResultReader<R> reader) throws SQLException {
        PreparedStatement known = idle.remove(sql);
        PreparedStatement statement = known != null ? known : connection().prepareStatement(sql);
        boolean kept = false;
        try {
            binder.bind(statement);
            boolean hasRows = statement.execute();
            R result = reader.read(statement);
            // Rows that nobody has read into a list would keep the statement running.
            kept = (!hasRows || result instanceof List)
                    && isKept(sql, idle)
                    && idle.putIfAbsent(sql, statement) == null;
            return result;
        } finally {
            if (!kept) {
                statement.close();
            }
        }
    }
}
