package dev.troupe.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.troupe.durable.Store;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.util.ClassUtils;

/**
 * How to reach the application's PostgreSQL database without its pool.
 *
 * @param driver properties for the JDBC driver
 */
record ConnectionSettings(
        String url, @Nullable String user, @Nullable String password, Properties driver) {
    // A pool may choose a schema or a role after it has connected. Troupe's tables would be elsewhere without them.
    private static final String SESSION = """
            SELECT (SELECT setting FROM pg_settings WHERE name = 'search_path' AND source = 'session'),
                   nullif(current_user, session_user)""";

    /**
     * Reads the settings of the application's data source. It blocks for one query.
     *
     * @return empty if they are unknown, or if only that data source can connect, as with credentials that it renews
     */
    static Optional<ConnectionSettings> of(DataSource source, BeanFactory beans) throws SQLException {
        ConnectionSettings settings = null;
        if (isPresent("com.zaxxer.hikari.HikariDataSource") && source.isWrapperFor(HikariDataSource.class)) {
            settings = ofHikari(source);
        } else if (isPresent("org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails")) {
            settings = ofBoot(beans);
        }
        if (settings == null || !settings.url().startsWith("jdbc:postgresql:")) {
            return Optional.empty();
        }
        try (Connection connection = source.getConnection()) {
            return Optional.of(settings.inSessionOf(connection));
        }
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, ConnectionSettings.class.getClassLoader());
    }

    private static @Nullable ConnectionSettings ofHikari(DataSource source) throws SQLException {
        HikariDataSource pool = source.unwrap(HikariDataSource.class);
        boolean connectsByUrl = pool.getClass() == HikariDataSource.class
                && pool.getJdbcUrl() != null
                && pool.getDataSource() == null
                && pool.getDataSourceClassName() == null
                && pool.getCredentialsProvider() == null
                && pool.getCredentialsProviderClassName() == null;
        return connectsByUrl
                ? new ConnectionSettings(
                        pool.getJdbcUrl(), pool.getUsername(), pool.getPassword(), pool.getDataSourceProperties())
                : null;
    }

    private static @Nullable ConnectionSettings ofBoot(BeanFactory beans) {
        JdbcConnectionDetails details =
                beans.getBeanProvider(JdbcConnectionDetails.class).getIfUnique();
        return details == null
                ? null
                : new ConnectionSettings(
                        details.getJdbcUrl(), details.getUsername(), details.getPassword(), new Properties());
    }

    /** The additions go at the end of the URL, where they take precedence over its own settings and the properties. */
    private ConnectionSettings inSessionOf(Connection connection) throws SQLException {
        try (var statement = connection.createStatement();
                var session = statement.executeQuery(SESSION)) {
            session.next();
            String searchPath = session.getString(1);
            String role = session.getString(2);
            String full = url;
            if (searchPath != null) {
                full = with(full, "currentSchema", searchPath);
            }
            if (role != null) {
                full = with(full, "options", (options() + " -c role=" + role.replaceAll("[\\\\ ]", "\\\\$0")).strip());
            }
            return new ConnectionSettings(full, user, password, driver);
        }
    }

    private String options() {
        var inUrl = Pattern.compile(".*[?&]options=([^&]*)").matcher(url);
        return inUrl.lookingAt() ? URLDecoder.decode(inUrl.group(1), UTF_8) : driver.getProperty("options", "");
    }

    private static String with(String url, String name, String value) {
        return url + (url.contains("?") ? "&" : "?") + name + "=" + URLEncoder.encode(value, UTF_8);
    }

    Store store() {
        var properties = new Properties();
        properties.putAll(driver);
        if (user != null) {
            properties.putIfAbsent("user", user);
        }
        if (password != null) {
            properties.putIfAbsent("password", password);
        }
        return Store.postgres(url, properties);
    }

    /** Leaves out the password. */
    @Override
    public String toString() {
        return url.replaceFirst("\\?.*", "");
    }
}
