package dev.troupe.durable;

import java.util.List;

/**
 * Keeps a read model up to date from one entity type's events. It is called on one thread, and may block and ask.
 *
 * <p>Each entity's events come in order. After a crash or a takeover the latest ones come again, so handling one twice
 * must do no harm: see {@link Projected#version}. Whatever it throws stalls the projection at that event, which is tried
 * again until it succeeds.
 *
 * @param <E> the events
 */
@FunctionalInterface
public interface Projector<E> {
    /** Handles an event. It counts as done when this returns, so its effect must be stored by then. */
    void handle(Projected<E> event) throws Exception;

    /** Empties the read model. It runs before the first event, and so again for each rebuild, which requires it. */
    default void reset() throws Exception {}

    /**
     * A projector that takes many events at once, and so can store them in one transaction.
     *
     * @param <E> the events
     */
    @FunctionalInterface
    interface Batched<E> extends Projector<E> {
        /** Handles 1 to 1,000 events. If it throws, they come again one by one, so that a stall names the right one. */
        void handleAll(List<Projected<E>> events) throws Exception;

        @Override
        default void handle(Projected<E> event) throws Exception {
            handleAll(List.of(event));
        }
    }
}
