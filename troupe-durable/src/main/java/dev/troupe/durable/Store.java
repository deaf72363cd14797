package dev.troupe.durable;

import dev.troupe.durable.sql.Postgres;
import dev.troupe.durable.sql.Sqlite;
import dev.troupe.durable.sql.StoreLocation;
import java.nio.file.Path;
import java.util.Objects;
import javax.sql.DataSource;

/**
 * Where durable actors keep their data. Making one does no I/O: {@link Durable#open} connects, and makes or migrates the
 * tables. Every commit is synced to disk. Applications do not implement this interface.
 */
public interface Store extends AutoCloseable {
    /** Names an SQLite file on a local disk. The file and its directories are made if they are missing. */
    static Store sqlite(Path file) {
        Objects.requireNonNull(file, "The file is null");
        return new StoreLocation(file.toString(), holder -> new Sqlite(file, holder));
    }

    /**
     * Names a PostgreSQL database, for which Troupe keeps a small pool. The tables go into the connection's current
     * schema.
     *
     * @param jdbcUrl such as {@code jdbc:postgresql://db/shop?user=shop&password=secret}
     * @throws IllegalArgumentException if it is not a PostgreSQL JDBC URL
     */
    static Store postgres(String jdbcUrl) {
        return new StoreLocation(Postgres.nameOf(jdbcUrl), _ -> Postgres.pooled(jdbcUrl));
    }

    /** Names a PostgreSQL database by the application's own pool, which Troupe borrows from and never closes. */
    static Store postgres(DataSource dataSource) {
        Objects.requireNonNull(dataSource, "The data source is null");
        return new StoreLocation("PostgreSQL", _ -> Postgres.borrowing(dataSource));
    }

    /** Has no effect: the connections belong to the {@link Durable} that opened the store, and close with it. */
    @Override
    default void close() {}
}
