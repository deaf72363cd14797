package dev.troupe;

/**
 * An object that handles one message at a time (<a href="{@docRoot}/index.html#G1">G1</a>). Its fields need no locks,
 * and its methods may block or compute for as long as they like (<a href="{@docRoot}/index.html#G7">G7</a>). Whatever
 * they throw, an {@link Error} too, is a crash for its {@link Supervisor} (<a href="{@docRoot}/index.html#G8">G8</a>).
 *
 * <p>Turns may run on different virtual threads, so keep state in fields and not in a {@link ThreadLocal}.
 *
 * <!-- given: ActorSystem system -->
 * {@snippet :
 * sealed interface CounterMessage {}
 * record Add(long amount) implements CounterMessage {}
 * record Get(Reply<Long> reply) implements CounterMessage {}
 *
 * final class Counter implements Actor<CounterMessage> {
 *     private long total;
 *
 *     public void receive(Context<CounterMessage> ctx, CounterMessage message) {
 *         switch (message) {
 *             case Add(long amount) -> total += amount;
 *             case Get(var reply) -> reply.send(total);
 *         }
 *     }
 * }
 *
 * Pid<CounterMessage> counter = system.spawn(Counter::new);
 * }
 *
 * @param <T> the messages that it takes
 */
@FunctionalInterface
public interface Actor<T> {
    /**
     * Handles one message.
     *
     * @param ctx what the actor can do in this turn
     * @throws Exception to crash: the message becomes a dead letter, and the supervisor decides what follows
     */
    void receive(Context<T> ctx, T message) throws Exception;

    /** Runs before the first message, once per instance, so again after a restart. */
    default void started(Context<T> ctx) throws Exception {}

    /**
     * Runs once for each instance that the factory made, after its children have stopped: at a stop, a restart or
     * passivation, and also if {@link #started} threw. It may send, but not spawn, watch, pipe or set timers.
     */
    default void stopped(Context<T> ctx) throws Exception {}
}
