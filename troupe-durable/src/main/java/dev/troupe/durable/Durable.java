package dev.troupe.durable;

import dev.troupe.ActorSystem;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.entity.DurableRuntime;
import dev.troupe.durable.entity.EntityDefinition;
import dev.troupe.durable.entity.Verifier;
import dev.troupe.durable.projection.ProjectionContext;
import dev.troupe.durable.projection.Projections;
import java.time.Duration;
import java.util.List;

/** Runs durable actors on a store. It closes with its system. Any thread may call it. */
public final class Durable implements AutoCloseable {
    private final DurableRuntime node; // sibling modules reach it through Node.of
    private final Projections projections;

    private Durable(DurableRuntime node) {
        this.node = node;
        projections = new Projections(new ProjectionContext(
                node.systemRuntime(),
                node.database(),
                node.lease(),
                node.committer(),
                node.references(),
                () -> true,
                node::isClosing,
                node::isClosed));
        node.projections().put("projections-" + System.identityHashCode(this), projections::stopAll);
    }

    /**
     * Opens a store, and makes or migrates its tables. If its last user was killed, this blocks on PostgreSQL until that
     * one's lease of five seconds has run out (D7).
     *
     * @throws StoreException if the store is in use, out of reach, or of a newer format
     */
    public static Durable open(ActorSystem system, Store store) {
        return open(system, store, DurableRuntime.LEASE);
    }

    /**
     * Like {@link #open(ActorSystem, Store)}, with another lease. A shorter one lets a successor start sooner after a
     * kill, and also lets it take the store from a process that has merely paused for that long.
     *
     * @throws IllegalArgumentException unless the lease is from 100 ms to an hour
     */
    public static Durable open(ActorSystem system, Store store, Duration lease) {
        return new Durable(DurableRuntime.solo(system, store, lease));
    }

    /**
     * Checks that no event of these types is missing, and that their events, mail, timers, dead letters and replies decode with this version of the
     * application. It only reads, and the store may be in use, so run it before you deploy. It blocks until it is done.
     *
     * @return one line for each of the first thousand problems, naming the entity and the record; empty if all is well
     * @throws StoreException if the store is out of reach or has never been opened
     */
    public static List<String> verify(Store store, EntityType<?>... types) {
        return Verifier.verify(store, List.of(types));
    }

    /**
     * Registers a type, after which its stored mail and timers are handled with no further prompt. Registering the same
     * object again has no effect.
     *
     * @throws IllegalArgumentException if its messages, events or state cannot be stored (D8), or its name is taken
     * @throws IllegalStateException if this is closed
     */
    public <T> DurableEntities<T> entities(EntityType<T> type) {
        return node.entities(type, true);
    }

    /**
     * Returns a type's entities without running them in this process. It is for a cluster's nodes that only send, and for
     * tools that only read. What is told to them stays in the store until a process registers the type.
     */
    public <T> DurableEntities<T> client(EntityType<T> type) {
        return node.entities(type, false);
    }

    /**
     * Starts a projection whose effects outlive the process: in a table, a file, another entity or another service. It
     * gives a type's events to a projector from its stored position on: in each entity's order, at least once, and on one
     * node at a time. It blocks on the store, but not for any event.
     *
     * @param name what its position is stored under, of 1 to 255 characters
     * @param events the type's event class
     * @throws IllegalArgumentException if the name is registered here already, or is stored for another type
     */
    public <E> Projection projectOnDisk(String name, EntityType<?> type, Class<E> events, Projector<E> projector) {
        return projections.start(name, type.name(), eventsOf(type, events), projector, false);
    }

    /**
     * Starts a projection for a read model that is held in memory. It begins at the first event each time, runs on every
     * node that calls this, and repeats an event only if the projector threw. It blocks on the store, but not for any event.
     *
     * @param name what it is called in logs, of 1 to 255 characters
     * @param events the type's event class
     * @throws IllegalArgumentException if the name is registered here already
     */
    public <E> Projection projectInMemory(String name, EntityType<?> type, Class<E> events, Projector<E> projector) {
        return projections.start(name, type.name(), eventsOf(type, events), projector, true);
    }

    /**
     * Deletes the position of a projection that is no longer wanted, and with it the events of deleted entities that were
     * kept for it. It blocks on the store.
     *
     * @return false if no position has this name
     * @throws IllegalStateException if the projection is running
     */
    public boolean forgetProjection(String name) {
        return projections.forget(name);
    }

    private static Codec<Object> eventsOf(EntityType<?> type, Class<?> events) {
        EntityDefinition definition = EntityDefinition.of(type);
        definition.checkEvents(events);
        return definition.codecs().events();
    }

    /**
     * Returns whether this is open and holds the store, which on PostgreSQL has answered within the last lease. It does
     * no I/O, and so suits a readiness probe.
     */
    public boolean isReady() {
        return !node.isClosing() && node.committer().isJoined() && node.lease().isFresh();
    }

    /**
     * Refuses new mail, lets queued asks finish within the system's close timeout, and frees the store. Stored mail and
     * timers stay for the next open. It blocks until that is done, except in an actor, where it only begins.
     */
    @Override
    public void close() {
        node.close();
    }
}
