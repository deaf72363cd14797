package dev.troupe;

/**
 * An object that handles one message at a time (G1). Its fields need no locks, and its methods may block or compute for
 * as long as they like (G7). Whatever they throw, an {@link Error} too, is a crash for its {@link Supervisor} (G8).
 *
 * @param <T> the messages that it takes
 */
@FunctionalInterface
public interface Actor<T> {
    /** Handles one message. */
    void receive(Context<T> ctx, T message) throws Exception;

    /** Runs before the first message, once per instance, so again after a restart. */
    default void started(Context<T> ctx) throws Exception {}

    /**
     * Runs once for each instance that the factory made, after its children have stopped: at a stop, a restart or
     * passivation, and also if {@link #started} threw. It may send, but not spawn, watch, pipe or set timers.
     */
    default void stopped(Context<T> ctx) throws Exception {}
}
