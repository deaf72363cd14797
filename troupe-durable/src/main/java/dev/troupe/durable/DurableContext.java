package dev.troupe.durable;

/**
 * What a {@link DurableActor} can do in its turn.
 *
 * @param <T> the messages
 * @param <E> the events
 * @param <S> the state
 */
public interface DurableContext<T, E, S> extends TurnContext<T, S> {
    /**
     * Applies an event at once, and stores it with the turn.
     *
     * @throws IllegalArgumentException if the event cannot be stored, in which case it is not applied
     */
    void emit(E event);
}
