package dev.troupe.durable.sql;

import dev.troupe.durable.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, through the connections of one {@link Purpose}. A commit is one statement, and takes one round trip. */
public final class Postgres implements Database {
    // The server's own default, pglz, takes most of the time of a commit of large values.
    private static final String LZ4 = ", set_config('default_toast_compression', 'lz4', true)";
    private static final String HAS_LZ4 =
            "SELECT count(*) FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)";

    /**
     * What all purposes share.
     *
     * @param checked the writer's connection on which the sequences were last checked
     */
    private record Shared(
            ConnectionPool pool,
            String commitSettings,
            Map<List<Sql>, String> commits,
            Map<Sql, String> reads,
            Map<Sql, String> boundedReads,
            AtomicReference<@Nullable Connection> checked) {}

    private final Shared shared;
    private final Purpose purpose;

    private Postgres(Shared shared, Purpose purpose) {
        this.shared = shared;
        this.purpose = purpose;
    }

    /** Returns the URL without its settings, which may hold a password. */
    public static String nameOf(String jdbcUrl) {
        if (!Objects.requireNonNull(jdbcUrl, "The URL is null").startsWith("jdbc:postgresql:")) {
            throw new IllegalArgumentException(
                    "A PostgreSQL URL must look like jdbc:postgresql://host:5432/database?user=name&password=secret");
        }
        return jdbcUrl.replaceFirst("\\?.*", "");
    }

    /**
     * Connects through a pool of its own.
     *
     * @param writes whether it needs the primary
     */
    public static Postgres pooled(String jdbcUrl, Properties settings, boolean writes) {
        return open(new ConnectionSource.Own(jdbcUrl, settings, writes));
    }

    /** Connects through the application's pool. */
    public static Postgres borrowing(DataSource source) {
        return open(new ConnectionSource.Borrowed(source));
    }

    private static Postgres open(ConnectionSource source) {
        var pool = new ConnectionPool(source);
        try {
            // This also takes the connection that loads keep, before the application can exhaust its pool.
            boolean lz4 = pool.use(Purpose.LOADS, session -> {
                check(session);
                return session.select(HAS_LZ4, Row::number).getFirst() > 0;
            });
            // A commit is sent until it lands, so a time limit that it cannot meet would hold up the node for ever.
            String settings = PostgresSession.UNTIMED + (lz4 ? LZ4 : "");
            return new Postgres(
                    new Shared(
                            pool,
                            settings,
                            new ConcurrentHashMap<>(),
                            new ConcurrentHashMap<>(),
                            new ConcurrentHashMap<>(),
                            new AtomicReference<>()),
                    Purpose.OTHER);
        } catch (RuntimeException e) {
            pool.close();
            throw e;
        }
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
    public Database reservedFor(Purpose other) {
        return new Postgres(shared, other);
    }

    @Override
    public TransactionProbe probe() {
        return new PostgresProbe(this);
    }

    @Override
    public OptionalLong commit(long node, long n, Changes changes) {
        var writes = changes.byStatement();
        String sql = shared.commits().computeIfAbsent(List.copyOf(writes.keySet()), PostgresStatements::commit);
        Session.Binder binder = statement -> {
            statement.setLong(1, node);
            statement.setLong(2, n - 1);
            int index = 2;
            for (var write : writes.entrySet()) {
                index = PostgresStatements.bind(statement, index, write.getKey(), write.getValue());
            }
        };
        return shared.pool().use(Purpose.WRITER, session -> {
            checkSequences(session);
            return session.execute(shared.commitSettings(), sql, binder, statement -> {
                try (ResultSet result = statement.getResultSet()) {
                    return result.next() ? OptionalLong.of(result.getLong(1)) : OptionalLong.empty();
                }
            });
        });
    }

    /** A new connection may lead to a logical replica that has taken over. */
    @SuppressWarnings("ReferenceEquality") // a pool's proxy need not implement equals
    private void checkSequences(PostgresSession session) throws SQLException {
        if (shared.checked().get() != session.connection()) {
            if (Sequences.areBehind(session)) {
                session.exclusively(locked -> {
                    locked.repairSequences();
                    return true;
                });
            }
            shared.checked().set(session.connection());
        }
    }

    @Override
    public List<String> commitsInFlight() {
        return session(session -> session.select("""
                SELECT virtualtransaction FROM pg_locks
                WHERE relation = 'troupe_receipt'::regclass AND mode = 'RowExclusiveLock'
                AND database = (SELECT oid FROM pg_database WHERE datname = current_database())""", Row::text));
    }

    @Override
    public <R> List<List<R>> read(Query<R> query, List<Object[]> keys) {
        return shared.pool()
                .use(
                        purpose,
                        session -> session.execute(
                                shared.reads().computeIfAbsent(query.sql(), PostgresStatements::read),
                                statement -> PostgresStatements.bind(
                                        statement, 0, query.sql(), new ArrayList<@Nullable Object[]>(keys)),
                                statement -> rowsByKey(statement, query, keys.size(), Long.MAX_VALUE)));
    }

    @Override
    public <R> List<List<R>> readSome(Query<R> query, List<Object[]> keys, long maxBytes) {
        if (keys.size() == 1) {
            return read(query, keys);
        }
        return shared.pool()
                .use(
                        purpose,
                        session -> session.execute(
                                boundedRead(session, query.sql()),
                                statement -> statement.setLong(
                                        PostgresStatements.bind(
                                                        statement,
                                                        0,
                                                        query.sql(),
                                                        new ArrayList<@Nullable Object[]>(keys))
                                                + 1,
                                        maxBytes),
                                statement -> rowsByKey(statement, query, keys.size(), maxBytes)));
    }

    /** The statement depends on the types of the columns, which one run with no keys shows. */
    private String boundedRead(Session session, Sql select) throws SQLException {
        String sql = shared.boundedReads().get(select);
        if (sql == null) {
            sql = session.execute(
                    PostgresStatements.read(select),
                    statement -> PostgresStatements.bind(statement, 0, select, List.of()),
                    statement -> PostgresStatements.boundedRead(
                            select, statement.getResultSet().getMetaData()));
            shared.boundedReads().put(select, sql);
        }
        return sql;
    }

    private static <R> List<List<R>> rowsByKey(PreparedStatement statement, Query<R> query, int keys, long maxBytes)
            throws SQLException {
        List<List<R>> found =
                Stream.<List<R>>generate(ArrayList::new).limit(keys).toList();
        try (ResultSet result = statement.getResultSet()) {
            int totalColumn = result.getMetaData().getColumnCount();
            for (var row = new Row(result); row.next(); ) {
                int key = (int) row.number();
                if (maxBytes != Long.MAX_VALUE && result.getLong(totalColumn) >= maxBytes) {
                    if (key > 1) {
                        return found.subList(0, key - 1); // this key's rows may have been cut
                    }
                    found = found.subList(0, 1);
                }
                found.get(key - 1).add(query.mapper().map(row));
            }
        }
        return found;
    }

    @Override
    public <R extends @Nullable Object> R reading(Work<R> work) {
        return session(work);
    }

    @Override
    public <R extends @Nullable Object> R session(Work<R> work) {
        return shared.pool().use(purpose, work::run);
    }

    @Override
    public <R extends @Nullable Object> R exclusively(Work<R> work) {
        return shared.pool().use(purpose, session -> session.exclusively(work));
    }

    @Override
    public void close() {
        shared.pool().close();
    }
}
