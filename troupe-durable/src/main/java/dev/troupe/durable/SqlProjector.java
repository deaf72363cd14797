package dev.troupe.durable;

import java.sql.Connection;
import java.util.List;

/**
 * Keeps SQL tables up to date from one entity type's events, exactly once. Its statements commit in one transaction
 * with the projection's position (<a href="{@docRoot}/index.html#D11">D11</a>), so the tables need no version column
 * and no key. Start it with {@link Durable#projectInTransaction}.
 *
 * {@snippet :
 * record Ordered(long cents) {}
 *
 * SqlProjector<Ordered> revenue = (transaction, stored) -> {
 *     try (var add = transaction.prepareStatement("UPDATE revenue SET cents = cents + ?")) {
 *         add.setLong(1, stored.event().cents());
 *         add.executeUpdate();
 *     }
 * };
 * }
 *
 * <p>One transaction covers up to 1,000 events, and each entity's events come in order. Do not commit, roll back or
 * keep the connection. An exception rolls the transaction back and stalls the projection, and the event is repeated
 * until it succeeds. So any effect outside the transaction, such as an email, can happen more than once.
 *
 * @param <E> the events
 */
@FunctionalInterface
public interface SqlProjector<E> {
    /** Runs the statements for one event. */
    void handle(Connection transaction, Projected<E> event) throws Exception;

    /**
     * Deletes the rows of a deleted entity. It is called after the entity's last event, and before the first event of a
     * new entity with the same id. The projector may never have seen the id.
     */
    default void deleted(Connection transaction, String id) throws Exception {}

    /** Empties the tables. It runs before the first event and at each {@link Projection#rebuild}, which requires it. */
    default void reset(Connection transaction) throws Exception {}

    /**
     * A projector that takes many events at once, and so can send them as one JDBC batch.
     *
     * @param <E> the events
     */
    @FunctionalInterface
    interface Batched<E> extends SqlProjector<E> {
        /**
         * Handles 1 to 1,000 events. If it throws, they come again one by one, so that a stall names the right event.
         */
        void handleAll(Connection transaction, List<Projected<E>> events) throws Exception;

        @Override
        default void handle(Connection transaction, Projected<E> event) throws Exception {
            handleAll(transaction, List.of(event));
        }
    }
}
