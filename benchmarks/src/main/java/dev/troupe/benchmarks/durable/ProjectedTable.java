package dev.troupe.benchmarks.durable;

import static dev.troupe.benchmarks.durable.Loads.TEXT;
import static dev.troupe.benchmarks.durable.TroupeCounters.TYPE;

import com.zaxxer.hikari.HikariDataSource;
import dev.troupe.durable.Projected;
import dev.troupe.durable.SqlProjector;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.persistence.jdbc.query.javadsl.JdbcReadJournal;
import org.apache.pekko.projection.ProjectionBehavior;
import org.apache.pekko.projection.ProjectionId;
import org.apache.pekko.projection.eventsourced.EventEnvelope;
import org.apache.pekko.projection.eventsourced.javadsl.EventSourcedProvider;
import org.apache.pekko.projection.jdbc.JdbcSession;
import org.apache.pekko.projection.jdbc.javadsl.JdbcHandler;
import org.apache.pekko.projection.jdbc.javadsl.JdbcProjection;

/**
 * A new projection copies stored events into a table, exactly once. Both sides take up to 1,000 events in a transaction,
 * and insert them as one JDBC batch through the same pool. Each copies the events twice, and the first time is the warm-up.
 */
final class ProjectedTable implements AutoCloseable {
    private static final int ENTITIES = 10_000;

    private record Copy(String id, long seq, String text) {}

    private final HikariDataSource pool = new HikariDataSource();
    private final AtomicLong inserted = new AtomicLong();

    private ProjectedTable(Scratch scratch) {
        pool.setJdbcUrl(scratch.url());
        pool.setMaximumPoolSize(2);
        pool.addDataSourceProperty("reWriteBatchedInserts", "true");
        run("CREATE TABLE copies (id text, seq bigint, content text)");
    }

    /** Returns Troupe's events a second. Each event was stored by a turn of its own. */
    static double troupe(Scratch scratch, int events) {
        try (var table = new ProjectedTable(scratch);
                var counters = new TroupeCounters(scratch.store(), TYPE)) {
            for (int written = 0; written < events; written += ENTITIES) {
                Loads.each(ENTITIES, entity -> counters.add(entity, TEXT, 1));
            }
            SqlProjector.Batched<TroupeCounters.Added> projector =
                    (transaction, batch) -> table.insert(transaction, batch, ProjectedTable::copyOf);
            return table.rate(
                    events,
                    name -> counters.durable.projectInTransaction(
                            name, TYPE, TroupeCounters.Added.class, table.pool, projector)::close);
        }
    }

    /** Returns those of Pekko Projection's grouped JDBC handler. Its events are written ten to a turn, to save time. */
    static double pekko(Scratch scratch, int events) {
        try (var table = new ProjectedTable(scratch);
                var counters = new PekkoCounters(scratch.url(), Set.of("copies"))) {
            for (int written = 0; written < events; written += 10 * ENTITIES) {
                Loads.each(ENTITIES, entity -> counters.add(entity, TEXT, 10));
            }
            var system = counters.system;
            JdbcProjection.createTablesIfNotExists(table::newSession, system)
                    .toCompletableFuture()
                    .join();
            JdbcHandler<List<EventEnvelope<PekkoCounters.Added>>, Session> handler =
                    JdbcHandler.fromFunction((session, batch) -> {
                        try {
                            table.insert(
                                    session.connection(),
                                    batch,
                                    next -> new Copy(
                                            next.persistenceId(),
                                            next.sequenceNr(),
                                            next.event().text()));
                        } catch (SQLException e) {
                            throw new IllegalStateException(e);
                        }
                    });
            return table.rate(events, name -> {
                var projection = JdbcProjection.groupedWithin(
                                ProjectionId.of(name, "all"),
                                EventSourcedProvider.<PekkoCounters.Added>eventsByTag(
                                        system, JdbcReadJournal.Identifier(), "copies"),
                                table::newSession,
                                () -> handler,
                                system)
                        .withGroup(1000, Duration.ofMillis(100));
                var running = system.systemActorOf(ProjectionBehavior.create(projection), name, Props.empty());
                return () -> running.tell(ProjectionBehavior.stopMessage());
            });
        }
    }

    /** Takes what starts a projection of a name, and returns what stops it. */
    private double rate(int events, Function<String, Runnable> start) {
        Runnable stop = start.apply("warm-up");
        await(events);
        stop.run();
        run("TRUNCATE copies");
        inserted.set(0);
        return Loads.rate(events, () -> {
            var _ = start.apply("copies");
            await(events);
        });
    }

    private static Copy copyOf(Projected<TroupeCounters.Added> stored) {
        return new Copy(stored.id(), stored.seq(), stored.event().text());
    }

    private <E> void insert(Connection transaction, List<E> batch, Function<E, Copy> copier) throws SQLException {
        try (var insert = transaction.prepareStatement("INSERT INTO copies VALUES (?, ?, ?)")) {
            for (E event : batch) {
                Copy copy = copier.apply(event);
                insert.setString(1, copy.id());
                insert.setLong(2, copy.seq());
                insert.setString(3, copy.text());
                insert.addBatch();
            }
            insert.executeBatch();
        }
        inserted.addAndGet(batch.size());
    }

    /** Waits until the last transaction has committed, and checks that there is one row for each event. */
    private void await(long events) {
        long rows = 0;
        while (rows < events) {
            LockSupport.parkNanos(2_000_000);
            rows = inserted.get() < events ? 0 : run("SELECT count(*) FROM copies");
        }
        Loads.check(rows, events);
    }

    private long run(String sql) {
        try (var connection = pool.getConnection();
                var statement = connection.createStatement()) {
            return statement.execute(sql) && statement.getResultSet().next()
                    ? statement.getResultSet().getLong(1)
                    : 0;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private Session newSession() {
        try {
            Connection connection = pool.getConnection();
            connection.setAutoCommit(false);
            return new Session(connection);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        pool.close();
    }

    private record Session(Connection connection) implements JdbcSession {
        @Override
        public <R> R withConnection(org.apache.pekko.japi.function.Function<Connection, R> work) throws Exception {
            return work.apply(connection);
        }

        @Override
        public void commit() throws SQLException {
            connection.commit();
        }

        @Override
        public void rollback() throws SQLException {
            connection.rollback();
        }

        @Override
        public void close() throws SQLException {
            connection.close();
        }
    }
}
