package dev.troupe.durable.sql;

import dev.troupe.durable.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import javax.sql.DataSource;

/** Where the connections to PostgreSQL come from. */
sealed interface ConnectionSource {
    /** A connection in autocommit, and how to give it up. */
    record Opened(Connection connection, AutoCloseable release) {}

    /** Blocks for a connection, or throws {@link TransientStoreException}. */
    Opened open();

    /** Connections that Troupe makes itself. */
    final class Own implements ConnectionSource {
        private final String url;
        private final Properties settings = new Properties();

        /** The URL's settings override the given ones, which override Troupe's. */
        Own(String url, Properties given, boolean writes) {
            this.url = url;
            settings.setProperty("ApplicationName", "troupe");
            settings.setProperty("tcpKeepAlive", "true");
            settings.setProperty("connectTimeout", "3");
            settings.setProperty("socketTimeout", Integer.toString(ConnectionPool.SILENCE_MILLIS / 1000));
            settings.setProperty("logServerErrorDetail", "false"); // the detail would quote users' data
            settings.setProperty("targetServerType", writes ? "primary" : "any");
            settings.putAll(given);
        }

        @Override
        public Opened open() {
            var driver = Drivers.load("org.postgresql.Driver", "org.postgresql:postgresql");
            try {
                if (!driver.acceptsURL(url)) { // the driver's own message would show the password
                    throw new StoreException("The driver cannot parse the URL " + Postgres.nameOf(url));
                }
                Connection connection = driver.connect(url, settings);
                return new Opened(connection, connection);
            } catch (SQLException e) {
                throw new TransientStoreException(
                        "Cannot connect to " + Postgres.nameOf(url) + ": " + e.getMessage(), e);
            }
        }
    }

    /** Connections of the application's pool, which go back as they came. */
    record Borrowed(DataSource source) implements ConnectionSource {
        /**
         * Borrows on a new thread. A data source such as Spring's {@code TransactionAwareDataSourceProxy} would give the
         * calling thread the connection of its open transaction, and Troupe would then commit that transaction.
         */
        @Override
        public Opened open() {
            var thread = Thread.ofPlatform().daemon().name("troupe-borrower").inheritInheritableThreadLocals(false);
            try {
                return CompletableFuture.supplyAsync(this::borrow, thread::start)
                        .join();
            } catch (CompletionException e) {
                Throwable cause = e.getCause();
                throw new TransientStoreException(
                        "The data source gave no connection (Troupe needs four of a borrowed pool, and five in a cluster): "
                                + cause,
                        cause == null ? e : cause);
            }
        }

        private Opened borrow() {
            try {
                Connection connection = source.getConnection();
                try {
                    boolean autoCommit = connection.getAutoCommit();
                    int timeout = connection.getNetworkTimeout();
                    connection.setAutoCommit(true);
                    return new Opened(connection, () -> {
                        try (connection) {
                            connection.setNetworkTimeout(Runnable::run, timeout);
                            connection.setAutoCommit(autoCommit);
                        }
                    });
                } catch (SQLException | RuntimeException e) {
                    connection.close();
                    throw e;
                }
            } catch (SQLException e) {
                throw new CompletionException(e);
            }
        }
    }
}
