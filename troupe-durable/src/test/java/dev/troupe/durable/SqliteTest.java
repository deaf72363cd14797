package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.fixtures.ChildJvm;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Running SQLite as the docs say. */
class SqliteTest extends WithDiaries {
    @BeforeEach
    void createStore() {
        store = TestStore.Kind.SQLITE.create(directory);
    }

    @Test
    void theDocumentedBackupFinishesUnderWritesAndOpens() {
        open();
        numbers(20).forEach(n -> call("a", n));
        var backedUp = new AtomicBoolean();
        var writes = CompletableFuture.runAsync(() -> {
            while (!backedUp.get()) {
                call("b", "meanwhile");
            }
        });
        eventually(() -> assertThat(history("b")).isNotEmpty());

        store.sql("VACUUM INTO '" + directory.resolve("copy.db") + "'");
        backedUp.set(true);
        writes.join();

        store = new TestStore("jdbc:sqlite:" + directory.resolve("copy.db"), () -> {});
        reopen();
        assertThat(read("a")).isEqualTo(numbers(20));
        assertThat(read("b")).isNotEmpty();
    }

    @Test
    void aMissingTemporaryDirectoryIsNamedWithItsCure() {
        List<String> options = List.of("-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + directory.resolve("missing"));
        try (var child = ChildJvm.start(
                options, SqliteTest.class, directory.resolve("store.db").toString())) {
            assertThat(child.await("outcome ")).contains("org.sqlite.tmpdir", "missing");
        }
    }

    @Test
    void theDriverIsFoundWithoutItsServiceFileAsInAShadedJar() {
        try (var child =
                ChildJvm.start(SqliteTest.class, directory.resolve("store.db").toString())) {
            assertThat(child.await("outcome ")).isEqualTo("open");
        }
    }

    /** Opens a file while {@code DriverManager} knows no driver. */
    public static void main(String[] arguments) throws SQLException {
        for (var driver : DriverManager.drivers().toList()) {
            DriverManager.deregisterDriver(driver);
        }
        try (var system = ActorSystem.create("child")) {
            Durable.open(system, Store.sqlite(Path.of(arguments[0])));
            System.out.println("outcome open");
        } catch (StoreException e) {
            System.out.println("outcome " + e.getMessage());
        }
    }
}
