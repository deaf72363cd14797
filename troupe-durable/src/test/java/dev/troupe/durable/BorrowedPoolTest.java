package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.fixtures.TcpProxy;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A store on the application's own data source. */
class BorrowedPoolTest extends WithDiaries {
    private static final ThreadLocal<Connection> TRANSACTION = new InheritableThreadLocal<>();

    @BeforeEach
    void createStore() {
        store = TestStore.Kind.POSTGRES.create(directory);
    }

    private void open(Callable<Connection> connections) {
        var source = (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (_, _, _) -> connections.call());
        durable = Durable.open(system, Store.postgres(source), Duration.ofSeconds(1));
        diaries = durable.entities(type);
    }

    private static Connection onClose(Connection real, AutoCloseable action) {
        return (Connection) Proxy.newProxyInstance(
                Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, (_, method, arguments) -> {
                    if (method.getName().equals("close")) {
                        action.close();
                        return null;
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    @Test
    void anExhaustedPoolStallsNeitherCommitsNorLoadsNorTheLease() throws SQLException {
        try (var pool = new HikariDataSource()) {
            pool.setJdbcUrl(store.url());
            pool.setMaximumPoolSize(5);
            open(pool::getConnection);

            try (var _ = pool.getConnection();
                    var _ = pool.getConnection()) {
                long beat = store.sql("SELECT beat_at FROM troupe_node");
                assertThat(diaries.get("a").withId("1").tell(new Write("told"))).isTrue();
                assertThat(read("a")).containsExactly("told");
                eventually(() ->
                        assertThat(store.sql("SELECT beat_at FROM troupe_node")).isGreaterThan(beat));
            }
            durable.close();
            eventually(() -> assertThat(pool.getHikariPoolMXBean().getActiveConnections())
                    .isZero());
        }
    }

    @Test
    void connectionsReturnAsTheyCame() {
        var borrowed = new AtomicInteger();
        List<String> returned = new CopyOnWriteArrayList<>();
        open(() -> {
            borrowed.incrementAndGet();
            Connection real = DriverManager.getConnection(store.url() + "&options=-c%20synchronous_commit=off");
            real.setAutoCommit(false);
            real.setNetworkTimeout(Runnable::run, 77_000);
            return onClose(real, () -> {
                try (real;
                        var settings = real.createStatement()
                                .executeQuery(
                                        "SELECT current_setting('synchronous_commit'), current_setting('enable_seqscan')")) {
                    settings.next();
                    returned.add(real.getAutoCommit() + " " + real.getNetworkTimeout() + " " + settings.getString(1)
                            + " " + settings.getString(2));
                }
            });
        });
        call("a", "first");
        durable.close();

        eventually(() -> assertThat(returned).hasSize(borrowed.get()).containsOnly("false 77000 off on"));
    }

    @Test
    void aSourceThatJoinsTheCallersTransactionNeverHasItCommitted() throws SQLException {
        store.sql("CREATE TABLE orders (id int)");
        open(() -> TRANSACTION.get() == null
                ? DriverManager.getConnection(store.url())
                : onClose(TRANSACTION.get(), () -> {}));

        try (var connection = DriverManager.getConnection(store.url())) {
            connection.setAutoCommit(false);
            connection.createStatement().execute("INSERT INTO orders VALUES (1)");
            TRANSACTION.set(connection);
            try (Projection copy = durable.projectOnDisk("copy", type, Written.class, _ -> {})) {
                assertThat(copy.status()).isNotNull();
            }
            TRANSACTION.remove();
            connection.rollback();
        }

        assertThat(store.sql("SELECT count(*) FROM orders")).isZero();
    }

    @Test
    void g11_uncheckedExceptionsOfTheSourceEndNoThread() {
        var failures = new AtomicInteger();
        try (var proxy = TcpProxy.to(store.url())) {
            open(() -> {
                if (failures.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                    throw new IllegalStateException("could not refresh the token");
                }
                return DriverManager.getConnection(proxy.reroute(store.url()));
            });
            failures.set(10);
            proxy.cut();

            assertThat(callAsync(diaries.get("a"), "first").join()).isOne();
            long beat = store.sql("SELECT beat_at FROM troupe_node");
            eventually(() ->
                    assertThat(store.sql("SELECT beat_at FROM troupe_node")).isGreaterThan(beat));
            durable.close();
        }
    }
}
