package dev.troupe.durable.sql;

import dev.troupe.durable.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** SQLite in WAL mode, with one connection that writes, one that loads entities, and one for other reads. */
public final class Sqlite implements Database {
    private static final Logger LOG = LoggerFactory.getLogger(Sqlite.class);
    private static final int[] OLDEST = {3, 51, 3}; // earlier ones can lose a commit in a race with a checkpoint
    private static final int BUSY = 5;
    private static final String FAILED_SYNC = "[SQLITE_IOERR_FSYNC]"; // JDBC gives only the family of a code
    private static final Sql FENCE = new Sql("node bigint, previous bigint", """
            INSERT INTO troupe_receipt (node, n)
            SELECT me.id, previous.n + 1 FROM troupe_node me JOIN troupe_receipt previous ON previous.node = me.id
            WHERE me.id = :node AND previous.n = :previous ON CONFLICT DO NOTHING RETURNING number""");

    private final String name;
    private final @Nullable Path file;
    private final @Nullable LongSupplier serverMillis; // the clock of the shared server that this stands in for
    private final Deque<AutoCloseable> opened; // guarded by itself; the last is first
    private final Link writer;
    private final Link loads;
    private final Link reader; // for this object's purpose

    /** Opens the file. With a holder it takes the lock, and makes the file if need be. */
    public Sqlite(Path file, @Nullable String holder) {
        name = file.toString();
        this.file = file;
        serverMillis = null;
        opened = new ArrayDeque<>();
        try {
            if (holder != null && Files.notExists(file)) {
                Files.createDirectories(
                        Objects.requireNonNull(file.toAbsolutePath().getParent()));
                Files.write(file, new byte[0], StandardOpenOption.CREATE);
            }
            Path real = file.toRealPath();
            if (holder != null) {
                opened.push(new LockFile(real, holder));
            }
            writer = new Link(real.toUri().toString());
            loads = new Link(real.toUri().toString());
            reader = new Link(real.toUri().toString());
        } catch (IOException | SQLException e) {
            close();
            throw new StoreException("Cannot open the store " + file + ": " + describe(e), e);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private Sqlite(@Nullable LongSupplier serverMillis) {
        name = "a database in memory";
        file = null;
        this.serverMillis = serverMillis;
        opened = new ArrayDeque<>();
        try {
            writer = new Link(":memory:");
        } catch (SQLException e) {
            throw new StoreException("Cannot open a store in memory: " + describe(e), e);
        }
        loads = writer;
        reader = writer;
    }

    private Sqlite(Sqlite whole, Link reader) {
        name = whole.name;
        file = whole.file;
        serverMillis = whole.serverMillis;
        opened = whole.opened;
        writer = whole.writer;
        loads = whole.loads;
        this.reader = reader;
    }

    /** Opens a database that lasts only until it is closed, for simulations. */
    public static Sqlite inMemory() {
        return new Sqlite(null);
    }

    /**
     * Like {@link #inMemory}, but it stands in for a server that several nodes share.
     *
     * @param nowMillis the server's clock
     */
    public static Sqlite sharedInMemory(LongSupplier nowMillis) {
        return new Sqlite(nowMillis);
    }

    /** Returns the only connection of a database in memory, which the test kit shares with the application's SQL. */
    public Connection memoryConnection() {
        return writer.connection;
    }

    /** The driver unpacks its native library into a directory, and says only "Error opening connection" if it cannot. */
    private static String describe(Exception e) {
        if (!(e instanceof SQLException) || e.getCause() == null) {
            return e.toString();
        }
        return "SQLite's native library could not be loaded from "
                + System.getProperty("org.sqlite.tmpdir", System.getProperty("java.io.tmpdir"))
                + ". Set the system property org.sqlite.tmpdir to a directory that exists, is writable and allows"
                + " programs to run. The cause: " + e.getCause();
    }

    @Override
    public boolean isShared() {
        return serverMillis != null;
    }

    @Override
    public Database reservedFor(Purpose purpose) {
        return switch (purpose) {
            case WRITER, LEASE -> new Sqlite(this, writer);
            case LOADS -> new Sqlite(this, loads);
            case MEMBERSHIP, OTHER -> this;
        };
    }

    @Override
    public @Nullable TransactionProbe probe() {
        return file == null ? null : new SqliteProbe(this, file);
    }

    @Override
    public OptionalLong commit(long node, long n, Changes changes) {
        return exclusively(_ -> {
            List<Long> number = writer.select(FENCE, new Object[] {node, n - 1}, row -> row.readAll(Row::number, 1));
            if (number.isEmpty()) {
                return OptionalLong.empty();
            }
            for (var write : changes.byStatement().entrySet()) {
                PreparedStatement statement = writer.prepared(write.getKey());
                int declared = write.getKey().types().size();
                int used = statement.getParameterMetaData().getParameterCount();
                int ordinal = 0;
                for (var values : write.getValue()) {
                    Session.bind(statement, values);
                    if (used > declared) {
                        statement.setLong(declared + 1, number.getFirst());
                    }
                    if (used > declared + 1) {
                        statement.setLong(declared + 2, ++ordinal);
                    }
                    statement.addBatch();
                }
                statement.executeBatch();
            }
            return OptionalLong.of(number.getFirst());
        });
    }

    @Override
    public <R> List<List<R>> read(Query<R> query, List<Object[]> keys) {
        return readSome(query, keys, Long.MAX_VALUE);
    }

    @Override
    public <R> List<List<R>> readSome(Query<R> query, List<Object[]> keys, long maxBytes) {
        // Left to cut a page itself, SQLite would first copy every row that might be on it.
        Sql uncut = query.uncut();
        return reader.transaction("BEGIN", _ -> {
            var found = new ArrayList<List<R>>();
            for (long bytes = 0; found.size() < keys.size() && bytes < maxBytes; ) {
                Object[] key = keys.get(found.size());
                Object[] values = uncut == null ? key : Arrays.copyOf(key, key.length - 1);
                long pageBytes = uncut == null ? Long.MAX_VALUE : (Long) key[key.length - 1];
                bytes += reader.select(uncut == null ? query.sql() : uncut, values, row -> {
                    found.add(row.readAll(query.mapper(), pageBytes));
                    return row.bytesRead()
                            + (long) Row.OVERHEAD_BYTES * found.getLast().size();
                });
            }
            return found;
        });
    }

    @Override
    public <R extends @Nullable Object> R reading(Work<R> work) {
        return reader.run(work);
    }

    @Override
    public <R extends @Nullable Object> R session(Work<R> work) {
        return writer.run(work);
    }

    @Override
    public <R extends @Nullable Object> R exclusively(Work<R> work) {
        return writer.transaction("BEGIN IMMEDIATE", work);
    }

    @Override
    public void close() {
        synchronized (opened) {
            while (!opened.isEmpty()) {
                try {
                    opened.pop().close();
                } catch (Exception e) {
                    LOG.warn("Could not close {} cleanly. The next open recovers it.", name, e);
                }
            }
        }
    }

    /** A connection, which one thread uses at a time. */
    private final class Link implements AutoCloseable {
        private final ReentrantLock lock = new ReentrantLock(true);
        private final Map<Sql, PreparedStatement> statements = new HashMap<>();
        private final Connection connection;
        private final Session session;

        Link(String location) throws SQLException {
            var settings = new Properties();
            settings.setProperty("jdbc.get_generated_keys", "false");
            settings.setProperty("foreign_keys", "true");
            connection = Drivers.load("org.sqlite.JDBC", "org.xerial:sqlite-jdbc")
                    .connect("jdbc:sqlite:" + location, settings);
            opened.push(this);
            session = serverMillis == null
                    ? Session.on(connection, Dialect.SQLITE)
                    : new MemorySession(connection, serverMillis);
            String version = connection.getMetaData().getDatabaseProductVersion();
            int[] numbers = Arrays.stream(version.split("\\."))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            if (Arrays.compare(numbers, OLDEST) < 0) {
                throw new StoreException(
                        "SQLite " + version + " can lose commits. Use org.xerial:sqlite-jdbc 3.51.3.0 or"
                                + " later; the application's dependency management has probably chosen an older one.");
            }
            // A page cache of 32 MB. Checkpoints every 32 MB too: pages that many commits touch are then copied once.
            for (String pragma : List.of(
                    "journal_mode = WAL",
                    "synchronous = FULL",
                    "fullfsync = ON",
                    "cache_size = -32768",
                    "wal_autocheckpoint = 8192",
                    "journal_size_limit = 67108864")) {
                session.update("PRAGMA " + pragma);
            }
        }

        <R extends @Nullable Object> R run(Work<R> work) {
            lock.lock();
            try {
                return work.run(session);
            } catch (SQLException e) {
                forgetStatements();

                String message = "SQLite failed on " + name + ": " + e.getMessage();
                throw e.getErrorCode() == BUSY || String.valueOf(e.getMessage()).startsWith(FAILED_SYNC)
                        ? new TransientStoreException(message, e)
                        : new StoreException(message + ". Is the disk full or damaged?", e);
            } finally {
                lock.unlock();
            }
        }

        <R extends @Nullable Object> R transaction(String begin, Work<R> work) {
            return run(_ -> {
                session.update(begin);
                try {
                    R result = work.run(session);
                    session.update("COMMIT");
                    return result;
                } catch (SQLException | RuntimeException | Error e) {
                    try {
                        session.update("ROLLBACK");
                    } catch (SQLException rolledBackAlready) {
                        e.addSuppressed(rolledBackAlready);
                    }
                    throw e;
                }
            });
        }

        // One that failed may be finalized already, or hold half of a batch.
        private void forgetStatements() {
            for (PreparedStatement statement : statements.values()) {
                try {
                    statement.close();
                } catch (SQLException repeatsTheFailure) {
                    LOG.trace("Closed a failed statement", repeatsTheFailure);
                }
            }
            statements.clear();
        }

        PreparedStatement prepared(Sql sql) throws SQLException {
            PreparedStatement statement = statements.get(sql);
            if (statement == null) {
                statement = connection.prepareStatement(sql.render(i -> "?" + i).replace("{rows}", ""));
                statements.put(sql, statement);
            }
            return statement;
        }

        /** Runs a query, and gives the reader its result, which stands before the first row. */
        <R> R select(Sql sql, Object[] values, Row.Mapper<R> resultReader) throws SQLException {
            PreparedStatement statement = prepared(sql);
            Session.bind(statement, values);
            try (var result = statement.executeQuery()) {
                return resultReader.map(new Row(result));
            }
        }

        @Override
        public void close() throws SQLException {
            lock.lock();
            try {
                connection.close();
            } finally {
                lock.unlock();
            }
        }
    }
}
