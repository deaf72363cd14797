package dev.troupe.durable.projection;

import dev.troupe.core.spi.StoreGauge;
import dev.troupe.core.spi.StoreGauge.Kind;
import dev.troupe.core.spi.StoreGauges;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Projector;
import dev.troupe.durable.SqlProjector;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.ApplicationDatabase;
import dev.troupe.durable.store.DeletedEvents;
import dev.troupe.durable.store.ProjectionTables;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import javax.sql.DataSource;

/**
 * The projections that are registered on one node. Any thread may call it. The caller checks that a projector takes the
 * type's events.
 */
public final class Projections {
    private final ProjectionContext node;
    private final Map<String, RunningProjection> running = new ConcurrentSkipListMap<>();
    private final ProjectionMonitor monitor;

    /** Creates the registry. It starts no thread and does no I/O. */
    public Projections(ProjectionContext node) {
        this.node = node;
        monitor = new ProjectionMonitor(
                node,
                () -> running.values().stream().map(RunningProjection::runner).toList());
    }

    /** See {@link dev.troupe.durable.Durable#projectInTransaction}. */
    @SuppressWarnings("unchecked") // the caller has checked the events' class
    public Projection inTransaction(String name, ProjectedType type, DataSource tables, SqlProjector<?> projector) {
        var database = new ApplicationDatabase(
                tables, node.scheduler(), ProjectionTables.SQL_POSITIONS, ProjectionTables.SQL_POSITION_COLUMNS);
        EventSource source = prepare(name, type, projector);
        var model = new SqlReadModel(name, database, (SqlProjector<Object>) projector, source.feed(), node.intake());
        return start(new RunningProjection(name, new StoredCheckpoint(node, name, type.name(), true), source, model));
    }

    /** See {@link dev.troupe.durable.Durable#projectOnDisk}. */
    public Projection onDisk(String name, ProjectedType type, Projector<?> projector) {
        EventSource source = prepare(name, type, projector);
        var checkpoint = new StoredCheckpoint(node, name, type.name(), false);
        return start(new RunningProjection(name, checkpoint, source, plain(projector)));
    }

    /** See {@link dev.troupe.durable.Durable#projectInMemory}. */
    public Projection inMemory(String name, ProjectedType type, Projector<?> projector) {
        EventSource source = prepare(name, type, projector);
        ReadModel model = plain(projector);
        var checkpoint = new MemoryCheckpoint(node, name, source.feed(), model.canReset());
        return start(new RunningProjection(name, checkpoint, source, model));
    }

    /** See {@link dev.troupe.durable.Durable#forgetProjection}. */
    public boolean forget(String name) {
        if (running.containsKey(Address.check(name, "projection's name"))) {
            throw StoredCheckpoint.stillRunning(name);
        }
        return StoredCheckpoint.forget(node.database(), name);
    }

    /** Returns the projections that have been started here and not closed, by name. */
    public List<Projection> all() {
        return List.copyOf(running.values());
    }

    /** Stops every projection, and blocks until they have ended. Call it before the store closes. */
    public void stopAll() {
        monitor.stop();
        running.values().forEach(RunningProjection::close);
    }

    @SuppressWarnings("unchecked") // the caller has checked the events' class
    private static ReadModel plain(Projector<?> projector) {
        return new PlainReadModel((Projector<Object>) projector);
    }

    private EventSource prepare(String name, ProjectedType type, Object projector) {
        Address.check(name, "projection's name");
        Objects.requireNonNull(projector, "The projector is null");
        if (node.isClosing()) {
            throw new IllegalStateException("The store is closed");
        } else if (running.containsKey(name)) {
            throw taken(name);
        }
        DeletedEvents.purge(node.database(), type.name()); // what the others have passed is not for this one
        return new EventSource(node, type);
    }

    private Projection start(RunningProjection projection) {
        String name = projection.name();
        if (running.putIfAbsent(name, projection) != null) {
            throw taken(name);
        }
        try {
            node.systemRuntime().attach(projection);
        } catch (IllegalStateException closed) {
            running.remove(name);
            throw closed;
        }
        projection.runner().start(() -> {
            node.systemRuntime().detach(projection);
            running.remove(name);
        });
        monitor.start();
        addGauge(Kind.PROJECTION_LAG, name, status -> status.lag().toMillis() / 1000.0);
        addGauge(Kind.PROJECTION_STALLED, name, status -> status.state() == Projection.State.STALLED ? 1 : 0);
        return projection;
    }

    /** The gauge finds its projection by name, so that it keeps no closed projector alive. */
    private void addGauge(Kind kind, String name, ToDoubleFunction<Projection.Status> value) {
        Supplier<Optional<RunningProjection>> open = () -> Optional.ofNullable(running.get(name));
        var gauge = new StoreGauge(
                new StoreGauge.Id(kind, name, ""),
                () -> open.get()
                        .map(Projection::status)
                        .map(value::applyAsDouble)
                        .orElse(0.0),
                () -> open.get()
                        .filter(projection -> !projection.runner().runsElsewhere())
                        .isPresent());
        StoreGauges.of(node.systemRuntime()).add(gauge, () -> open.get().isEmpty());
    }

    private static IllegalArgumentException taken(String name) {
        return new IllegalArgumentException("The projection " + name + " is already registered");
    }
}
