package dev.troupe.benchmarks.durable;

import dev.troupe.durable.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An empty database for one fork. */
public final class Scratch implements AutoCloseable {
    /** The system property with the URL of the server that the forks share. */
    static final String SERVER = "troupe.bench.postgres";

    private final @Nullable Path directory;
    private final String name = "bench_" + ProcessHandle.current().pid();

    public Scratch(boolean postgres) throws IOException, SQLException {
        directory = postgres ? null : Files.createTempDirectory("troupe-bench");
        if (postgres) {
            onServer("CREATE DATABASE " + name);
            onServer("CHECKPOINT"); // so that no fork pays for the one before it
        }
    }

    public String url() {
        return directory != null
                ? "jdbc:sqlite:" + directory.resolve("store.db")
                : System.getProperty(SERVER).replace("/postgres?", "/" + name + "?");
    }

    public Store store() {
        return directory != null ? Store.sqlite(directory.resolve("store.db")) : Store.postgres(url());
    }

    @Override
    public void close() throws IOException, SQLException {
        if (directory == null) {
            onServer("DROP DATABASE " + name + " WITH (FORCE)");
            return;
        }
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(directory);
    }

    private static void onServer(String sql) throws SQLException {
        try (var connection = DriverManager.getConnection(System.getProperty(SERVER));
                var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
