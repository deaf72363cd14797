package dev.troupe.durable;

/**
 * An actor whose state is rebuilt from its stored events.
 *
 * <p>A turn may be thrown away and run again (D2), so a handler should have no effect except through its context, its
 * replies and its tells. It may not ask. After a crash, the entity gets a new instance and its stored state.
 *
 * @param <T> the messages
 * @param <E> the events
 * @param <S> the state
 */
public interface DurableActor<T, E, S> {
    /** Returns the state before the first event. */
    S initial();

    /** Returns the state after an event. It also runs on recovery, so it must depend on its arguments alone. */
    S apply(S state, E event);

    /** Handles one message. If it throws, nothing of the turn is stored or sent (D1, D5). */
    void receive(DurableContext<T, E, S> ctx, T message) throws Exception;

    /**
     * Runs once per instance, as a turn of its own, when the state has been loaded. Piped work does not outlive an
     * instance, so start it again here. If this throws, the entity does not start, and its stored mail waits.
     */
    default void recovered(DurableContext<T, E, S> ctx) throws Exception {}
}
