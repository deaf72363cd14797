package dev.troupe.durable.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import dev.troupe.durable.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL. A commit is one statement in autocommit, so it takes one round trip, and a client that freezes holds no
 * lock. No setting outlives its transaction, so a borrowed or a PgBouncer connection is left as it was.
 */
public final class Postgres implements Database {
    private static final int SILENCE_MILLIS = 10_000;
    private static final Map<String, String> DIALECT = Map.of(
            "{text}",
            "text COLLATE \"C\"",
            "{bytes}",
            "bytea",
            "{serial}",
            "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
            "{clustered}",
            "",
            "{inline}",
            "WITH (toast_tuple_target = 8160)",
            "{tables}",
            "(SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()) tables",
            "{started}",
            "(extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint",
            "{now}",
            "(extract(epoch FROM clock_timestamp()) * 1000)::bigint");

    // Plans are made once and kept, perhaps while a table is still empty, so they must not depend on its size.
    private static final String BY_INDEX = "SELECT set_config('plan_cache_mode', 'force_generic_plan', true)"
            + Stream.of("enable_seqscan", "enable_bitmapscan", "enable_hashjoin", "enable_mergejoin", "jit")
                    .map(setting -> ", set_config('" + setting + "', 'off', true)")
                    .reduce("", String::concat);
    private static final String SYNCED =
            ", CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";

    // A commit is sent until it lands, so a time limit that it cannot meet would hold up the node for ever.
    private static final String UNTIMED =
            ", CASE WHEN current_setting('statement_timeout') <> '0' THEN set_config('statement_timeout', '0', true) END";

    // The server's own default, pglz, takes most of the time of a commit of large values.
    private static final String LZ4 = ", set_config('default_toast_compression', 'lz4', true)";
    private static final String HAS_LZ4 =
            "SELECT count(*) FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)";

    // The locks make whoever deletes the node wait for this commit, and keep a stalled first attempt from landing after
    // its retry's receipt has been pruned.
    private static final String FENCE = """
            WITH fence AS (
              INSERT INTO troupe_receipt (node, n)
              SELECT me.id, previous.n + 1 FROM troupe_node me JOIN troupe_receipt previous ON previous.node = me.id
              WHERE me.id = ? AND previous.n = ? FOR KEY SHARE
              ON CONFLICT DO NOTHING RETURNING number AS commit_number)""";

    // By SQLSTATE: connection, rollback, shutdown, too many connections, memory, lock, read-only after a failover,
    // timeout.
    private static final List<String> PASSING = List.of("08", "40", "57", "53300", "53200", "55P03", "25006", "25P03");

    private final DataSource source;
    private final Runnable closer;
    private final String commitSettings;
    private final Map<List<Sql>, String> commits = new ConcurrentHashMap<>();
    private final Map<Sql, String> queries = new ConcurrentHashMap<>();

    private Postgres(DataSource source, Runnable closer) {
        this.source = source;
        this.closer = closer;
        try {
            commitSettings = session(session -> {
                check(session);
                boolean lz4 = session.select(HAS_LZ4, Row::number).getFirst() > 0;
                return BY_INDEX + SYNCED + UNTIMED + (lz4 ? LZ4 : "");
            });
        } catch (RuntimeException e) {
            closer.run();
            throw e;
        }
    }

    /** Returns the URL without its settings, which may hold a password. */
    public static String nameOf(String jdbcUrl) {
        if (!Objects.requireNonNull(jdbcUrl, "The URL is null").startsWith("jdbc:postgresql:")) {
            throw new IllegalArgumentException(
                    "A PostgreSQL URL must look like jdbc:postgresql://host:5432/database?user=name&password=secret");
        }
        return jdbcUrl.replaceFirst("\\?.*", "");
    }

    /** Connects through a pool of its own. */
    public static Postgres pooled(String jdbcUrl) {
        var config = new HikariConfig();
        config.setPoolName("troupe");
        config.setJdbcUrl(jdbcUrl);
        config.setMaximumPoolSize(6);
        config.setMinimumIdle(0);
        config.setConnectionTimeout(3_000);
        config.setValidationTimeout(1_000);
        config.addDataSourceProperty("ApplicationName", "troupe");
        config.addDataSourceProperty("tcpKeepAlive", "true");
        config.addDataSourceProperty("socketTimeout", Integer.toString(SILENCE_MILLIS / 1000));
        config.addDataSourceProperty("logServerErrorDetail", "false"); // it would quote users' data
        try {
            var pool = new HikariDataSource(config);
            return new Postgres(pool, pool::close);
        } catch (PoolInitializationException e) {
            throw new StoreException("Cannot connect to " + nameOf(jdbcUrl) + ": " + e.getMessage(), e.getCause());
        }
    }

    /** Connects through the application's pool. */
    public static Postgres borrowing(DataSource source) {
        return new Postgres(source, () -> {});
    }

    private static void check(Session session) throws SQLException {
        String product = session.connection().getMetaData().getDatabaseProductName();
        if (!product.equals("PostgreSQL")) {
            throw new StoreException("The data source must lead to PostgreSQL, but leads to " + product);
        }
        String encoding = session.select("SHOW server_encoding", Row::text).getFirst();
        if (!encoding.equals("UTF8") && !encoding.equals("SQL_ASCII")) {
            throw new StoreException("Ids may be any text, so the database's encoding must be UTF8, not " + encoding);
        }
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public OptionalLong commit(long node, long n, Changes changes) {
        var writes = changes.byStatement();
        String sql = commits.computeIfAbsent(List.copyOf(writes.keySet()), this::commitOf);
        return session(session -> {
            try (var statement = session.connection().prepareStatement(sql)) {
                statement.setLong(1, node);
                statement.setLong(2, n - 1);
                int index = 2;
                for (var write : writes.entrySet()) {
                    index = bindColumns(statement, index, write.getKey(), write.getValue());
                }
                try (var result = secondResult(statement)) {
                    return result.next() ? OptionalLong.of(result.getLong(1)) : OptionalLong.empty();
                }
            }
        });
    }

    @Override
    public <R> List<List<R>> read(Query<R> query, List<Object[]> keys) {
        String sql = queries.computeIfAbsent(
                query.sql(),
                select -> BY_INDEX + "; SELECT r.ordinal, found.* FROM " + unnest(select) + ", LATERAL ("
                        + render(select, "") + " OFFSET 0) found");
        return session(session -> {
            try (var statement = session.connection().prepareStatement(sql)) {
                bindColumns(statement, 0, query.sql(), new ArrayList<@Nullable Object[]>(keys));
                List<List<R>> found = Stream.<List<R>>generate(ArrayList::new)
                        .limit(keys.size())
                        .toList();
                try (var result = secondResult(statement)) {
                    for (var row = new Row(result); row.next(); ) {
                        found.get((int) row.number() - 1).add(query.mapper().map(row));
                    }
                }
                return found;
            }
        });
    }

    @Override
    public <R extends @Nullable Object> R reading(Work<R> work) {
        return session(work);
    }

    @Override
    public <R extends @Nullable Object> R session(Work<R> work) {
        boolean connected = false;
        try (Connection connection = source.getConnection()) {
            connected = true;
            connection.setAutoCommit(true);
            connection.setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
            return work.run(new Session(connection, DIALECT));
        } catch (SQLException e) {
            throw !connected || mayPass(e)
                    ? new TransientStoreException("PostgreSQL is out of reach: " + e.getMessage(), e)
                    : new StoreException("PostgreSQL refused: " + e.getMessage(), e);
        }
    }

    @Override
    public <R extends @Nullable Object> R exclusively(Work<R> work) {
        return session(session -> {
            Connection connection = session.connection();
            connection.setAutoCommit(false);
            try {
                session.update("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
                session.update("SELECT set_config('idle_in_transaction_session_timeout', '5s', true)" + SYNCED);
                session.update("SELECT pg_advisory_xact_lock(hashtext('troupe'), hashtext(current_schema()))");
                R result = work.run(session);
                connection.commit();
                return result;
            } finally {
                if (!connection.isClosed()) {
                    connection.rollback();
                    connection.setAutoCommit(true);
                }
            }
        });
    }

    @Override
    public void close() {
        closer.run();
    }

    /** A server that panics in mid-commit gives its reason first, and the lost connection comes later in the chain. */
    private static boolean mayPass(SQLException failure) {
        for (SQLException e = failure; e != null; e = e.getNextException()) {
            String state = e.getSQLState();
            if (state == null || PASSING.stream().anyMatch(state::startsWith)) {
                return true;
            }
        }
        return false;
    }

    private String commitOf(List<Sql> writes) {
        var sql = new StringBuilder(commitSettings + "; " + FENCE);
        for (Sql write : writes) {
            String rows = (write.isDelete() ? "USING" : "FROM") + " fence, " + unnest(write);
            sql.append(",\nw")
                    .append(write.rank())
                    .append(" AS (")
                    .append(render(write, rows))
                    .append(')');
        }
        return sql + "\nSELECT commit_number FROM fence";
    }

    /** In a select list the arrays are read as they are. In a FROM clause, each would first be copied to a tuple store. */
    private static String unnest(Sql sql) {
        var rows = new StringBuilder("(SELECT ");
        for (int i = 0; i < sql.types().size(); i++) {
            rows.append("unnest(?::")
                    .append(sql.types().get(i))
                    .append("[]) p")
                    .append(i + 1)
                    .append(", ");
        }
        return rows + "generate_series(1, ?) ordinal) r";
    }

    private static String render(Sql sql, String rows) {
        int declared = sql.types().size();
        return sql.render(rows, i -> i <= declared ? "r.p" + i : i == declared + 1 ? "commit_number" : "r.ordinal");
    }

    private static int bindColumns(PreparedStatement statement, int index, Sql sql, List<@Nullable Object[]> rows)
            throws SQLException {
        for (int c = 0; c < sql.types().size(); c++) {
            int column = c;
            Object array = switch (sql.types().get(c)) {
                case BIGINT -> {
                    long[] numbers = new long[rows.size()];
                    Arrays.setAll(numbers, i -> (Long) Objects.requireNonNull(rows.get(i)[column]));
                    yield numbers;
                }
                case TEXT -> {
                    @Nullable String[] texts = new String[rows.size()];
                    for (int i = 0; i < texts.length; i++) {
                        texts[i] = rows.get(i)[column] instanceof String text ? TextEscapes.escape(text) : null;
                    }
                    yield texts;
                }
                case BYTEA -> {
                    byte[] @Nullable [] blobs = new byte[rows.size()][];
                    for (int i = 0; i < blobs.length; i++) {
                        blobs[i] = (byte[]) rows.get(i)[column];
                    }
                    yield blobs;
                }
            };
            statement.setObject(++index, array);
        }
        statement.setInt(++index, rows.size());
        return index;
    }

    private static ResultSet secondResult(PreparedStatement statement) throws SQLException {
        statement.execute();
        statement.getMoreResults();
        return statement.getResultSet();
    }
}
