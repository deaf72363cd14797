package dev.troupe.benchmarks.transaction;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import dev.troupe.benchmarks.durable.Loads;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** A job is a one-time task of db-scheduler, which polls often and locks as it fetches, as its docs advise for speed. */
public final class DbSchedulerJobs implements Jobs {
    private static final ScopedValue<Connection> TRANSACTION = ScopedValue.newInstance();

    private final HikariDataSource pool = new HikariDataSource();
    private final OneTimeTask<String> task;
    private final Scheduler scheduler;

    /** Starts a scheduler. Several may share a database. */
    public DbSchedulerJobs(String url, int threads, Consumer<String> handler) throws SQLException {
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(threads + 2);
        try (var connection = pool.getConnection();
                var statement = connection.createStatement()) {
            statement.execute("""
                    CREATE TABLE IF NOT EXISTS scheduled_tasks (
                      task_name text NOT NULL, task_instance text NOT NULL, task_data bytea,
                      execution_time timestamptz NOT NULL, picked boolean NOT NULL, picked_by text, last_success timestamptz,
                      last_failure timestamptz, consecutive_failures int, last_heartbeat timestamptz, version bigint NOT NULL,
                      priority smallint, PRIMARY KEY (task_name, task_instance));
                    CREATE INDEX IF NOT EXISTS by_time ON scheduled_tasks (execution_time);
                    CREATE INDEX IF NOT EXISTS by_heartbeat ON scheduled_tasks (last_heartbeat)""");
        }
        task = Tasks.oneTime("job", String.class).execute((instance, _) -> handler.accept(instance.getId()));
        scheduler = Scheduler.create(transactionAware(), task)
                .threads(threads)
                .pollUsingLockAndFetch(1.0, 4.0)
                .pollingInterval(Duration.ofMillis(10))
                .build();
        scheduler.start();
    }

    /** Gives the caller's transaction where there is one, as Spring's {@code TransactionAwareDataSourceProxy} does. */
    private DataSource transactionAware() {
        return (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DataSource.class},
                (_, method, arguments) ->
                        TRANSACTION.isBound() ? unclosed(TRANSACTION.get()) : method.invoke(pool, arguments));
    }

    private static Object unclosed(Connection connection) {
        return Proxy.newProxyInstance(
                Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, (_, method, arguments) -> {
                    try {
                        return method.getName().equals("close") ? null : method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    @Override
    public void start(Connection transaction, String id) {
        ScopedValue.where(TRANSACTION, transaction).run(() -> enqueue(id));
    }

    /** Stores a job, within the transaction of {@link #start} if there is one. */
    public void enqueue(String id) {
        scheduler.scheduleIfNotExists(task.instance(id, Loads.TEXT), Instant.now());
    }

    @Override
    public String unfinished() {
        return "SELECT 1 FROM scheduled_tasks LIMIT 1";
    }

    @Override
    public void close() {
        scheduler.stop();
        pool.close();
    }
}
