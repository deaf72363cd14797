package dev.troupe.durable;

/**
 * What a {@link StateActor} can do in its turn.
 *
 * @param <T> the messages
 * @param <S> the state
 */
public interface StateContext<T, S> extends TurnContext<T, S> {
    /**
     * Replaces the state. The value of the turn's last call is stored with the turn. If it cannot be stored, or is over
     * 4 MiB, the turn crashes when the handler returns.
     */
    void set(S state);
}
