package dev.troupe.durable;

import java.util.List;

/**
 * Keeps a read model up to date from one entity type's events. It is called on one thread, and may block and ask. For a
 * read model in SQL tables, use a {@link SqlProjector}, which needs no care for repeats.
 *
 * {@snippet :
 * record Ordered(long cents) {}
 *
 * class Totals implements Projector<Ordered> {
 *     final Map<String, Long> byOrder = new ConcurrentHashMap<>();
 *
 *     public void handle(Projected<Ordered> stored) {
 *         byOrder.merge(stored.id(), stored.event().cents(), Long::sum);
 *     }
 *
 *     public void deleted(String id) {
 *         byOrder.remove(id);
 *     }
 *
 *     public void reset() {
 *         byOrder.clear();
 *     }
 * }
 * }
 *
 * <p>Each entity's events come in order. With {@link Durable#projectOnDisk}, the latest events come again after a crash
 * or a takeover, so handling an event twice must do no harm: see {@link Projected#version}. An exception from any
 * method stalls the projection, and the call is repeated until it succeeds.
 *
 * @param <E> the events
 */
@FunctionalInterface
public interface Projector<E> {
    /** Handles an event. The event counts as done when this returns, so its effect must be stored by then. */
    void handle(Projected<E> event) throws Exception;

    /**
     * Forgets a deleted entity. It is called after the entity's last event, and before the first event of a new entity
     * with the same id. The projector may never have seen the id.
     */
    default void deleted(String id) throws Exception {}

    /**
     * Forgets a deleted entity, for a read model that stores versions. By default it calls {@link #deleted(String)}.
     *
     * @param version above the {@link Projected#version} of the entity's events, and below those of a later entity
     */
    default void deleted(String id, String version) throws Exception {
        deleted(id);
    }

    /**
     * Empties the read model. It runs before the first event and at each {@link Projection#rebuild}, which requires it.
     */
    default void reset() throws Exception {}

    /**
     * A projector that takes many events at once, and so can store them in one request.
     *
     * @param <E> the events
     */
    @FunctionalInterface
    interface Batched<E> extends Projector<E> {
        /**
         * Handles 1 to 1,000 events. If it throws, they come again one by one, so that a stall names the right event.
         */
        void handleAll(List<Projected<E>> events) throws Exception;

        @Override
        default void handle(Projected<E> event) throws Exception {
            handleAll(List.of(event));
        }
    }
}
