package dev.troupe.durable.projection;

import dev.troupe.durable.Projection;
import dev.troupe.durable.Projector;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.DeletedEvents;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The projections that are registered on one node. Any thread may call it. */
public final class Projections {
    private final ProjectionContext node;
    private final Map<String, RunningProjection> running = new ConcurrentHashMap<>();

    /** Creates the registry. It starts no thread and does no I/O. */
    public Projections(ProjectionContext node) {
        this.node = node;
    }

    /**
     * See {@link dev.troupe.durable.Durable#projectOnDisk} and {@link dev.troupe.durable.Durable#projectInMemory}.
     *
     * @param events the codec of the type's events, which the caller has checked to be of the projector's class
     */
    @SuppressWarnings("unchecked") // the caller has checked the class
    public Projection start(String name, String type, Codec<Object> events, Projector<?> projector, boolean inMemory) {
        Address.check(name, "projection's name");
        Objects.requireNonNull(projector, "The projector is null");
        if (node.isClosing()) {
            throw new IllegalStateException("The store is closed");
        } else if (running.containsKey(name)) {
            throw taken(name);
        }
        DeletedEvents.purge(node.database(), type); // what the others have passed is not for this one
        var projection = new RunningProjection(node, name, type, events, (Projector<Object>) projector, inMemory);
        if (running.putIfAbsent(name, projection) != null) {
            throw taken(name);
        }
        try {
            node.systemRuntime().attach(projection);
        } catch (IllegalStateException closed) {
            running.remove(name);
            throw closed;
        }
        projection.start(() -> {
            node.systemRuntime().detach(projection);
            running.remove(name);
        });
        return projection;
    }

    /** See {@link dev.troupe.durable.Durable#forgetProjection}. */
    public boolean forget(String name) {
        if (running.containsKey(Address.check(name, "projection's name"))) {
            throw new IllegalStateException("The projection " + name + " is running. Close it on every node first.");
        }
        return StoredCheckpoint.forget(node.database(), name);
    }

    /** Stops every projection, and blocks until they have ended. Call it before the store closes. */
    public void stopAll() {
        running.values().forEach(RunningProjection::close);
    }

    private static IllegalArgumentException taken(String name) {
        return new IllegalArgumentException("The projection " + name + " is already registered");
    }
}
