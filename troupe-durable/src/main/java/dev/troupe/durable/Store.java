package dev.troupe.durable;

import dev.troupe.durable.sql.Postgres;
import dev.troupe.durable.sql.Sqlite;
import dev.troupe.durable.sql.StoreLocation;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;
import javax.sql.DataSource;

/**
 * Where durable actors keep their data: an SQLite file or a PostgreSQL database.
 *
 * <p>Making a store does no I/O. {@link Durable#open} connects, and creates or migrates the tables. Every commit is
 * synced to disk. SQLite serves one process, and PostgreSQL one process or one cluster. Applications do not implement
 * this interface.
 *
 * {@snippet :
 * Store store = Store.postgres("jdbc:postgresql://db/shop?user=shop&password=secret");
 * try (ActorSystem system = ActorSystem.create("shop")) {
 *     Durable durable = Durable.open(system, store);
 * }
 * }
 */
public interface Store extends AutoCloseable {
    /**
     * Names an SQLite file on a local disk.
     *
     * @param file is created with its directories, if it is missing when the store is opened
     */
    static Store sqlite(Path file) {
        Objects.requireNonNull(file, "The file is null");
        return new StoreLocation(file.toString(), holder -> new Sqlite(file, holder));
    }

    /**
     * Names a PostgreSQL database, to which Troupe makes up to ten connections of its own. It uses the tables that it
     * finds on the search path, or else creates them in the current schema.
     *
     * @param jdbcUrl such as {@code jdbc:postgresql://db/shop?user=shop&password=secret}
     * @throws IllegalArgumentException if it is not a PostgreSQL JDBC URL
     */
    static Store postgres(String jdbcUrl) {
        return postgres(jdbcUrl, new Properties());
    }

    /**
     * Like {@link #postgres(String)}, with settings for the driver.
     *
     * @param jdbcUrl such as {@code jdbc:postgresql://db/shop}; a setting in it overrides the properties
     * @param properties such as {@code user}, {@code password} and {@code sslmode}; they are copied
     * @throws IllegalArgumentException if it is not a PostgreSQL JDBC URL
     */
    static Store postgres(String jdbcUrl, Properties properties) {
        var copy = new Properties();
        Objects.requireNonNull(properties, "The properties are null")
                .stringPropertyNames()
                .forEach(name -> copy.setProperty(name, properties.getProperty(name)));
        properties.forEach((name, value) -> copy.setProperty(name.toString(), value.toString())); // such as an Integer
        return new StoreLocation(Postgres.nameOf(jdbcUrl), holder -> Postgres.pooled(jdbcUrl, copy, holder != null));
    }

    /**
     * Names a PostgreSQL database by the application's own pool. Troupe keeps three of its connections while the store
     * is open, and four in a cluster, so that an exhausted pool cannot stall it. It borrows others for a statement at a
     * time.
     *
     * @param dataSource Troupe never closes it, never joins a transaction through it, and returns connections as they
     *     came
     */
    static Store postgres(DataSource dataSource) {
        Objects.requireNonNull(dataSource, "The data source is null");
        return new StoreLocation("PostgreSQL", _ -> Postgres.borrowing(dataSource));
    }

    /** Has no effect: the connections belong to the {@link Durable} that opened the store, and close with it. */
    @Override
    default void close() {}
}
