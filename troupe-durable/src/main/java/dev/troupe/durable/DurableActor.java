package dev.troupe.durable;

/**
 * A durable actor whose state is rebuilt from its stored events. If only the latest state matters, a {@link StateActor}
 * is simpler.
 *
 * <!-- given: Durable durable; -->
 * {@snippet :
 * record Deposit(long cents, Reply<Long> balance) {}
 * record Deposited(long cents) {}
 *
 * final class Account implements DurableActor<Deposit, Deposited, Long> {
 *     public Long initial() {
 *         return 0L;
 *     }
 *
 *     public Long apply(Long balance, Deposited event) {
 *         return balance + event.cents();
 *     }
 *
 *     public void receive(DurableContext<Deposit, Deposited, Long> ctx, Deposit deposit) {
 *         ctx.emit(new Deposited(deposit.cents()));
 *         deposit.balance().send(ctx.state()); // leaves after the commit
 *     }
 * }
 *
 * var type = EntityType.of("account", Deposit.class, Deposited.class, Long.class, Account::new);
 * long balance = durable.entities(type).get("ada").<Long>ask(reply -> new Deposit(500, reply));
 * }
 *
 * <p>A turn may be thrown away and run again (<a href="{@docRoot}/index.html#D2">D2</a>), so a handler should have no
 * effect except through its context, its replies and its tells. It may not ask. After a crash, the entity gets a new
 * instance and its stored state.
 *
 * @param <T> the messages
 * @param <E> the events
 * @param <S> the state
 */
public interface DurableActor<T, E, S> {
    /** Returns the state before the first event. */
    S initial();

    /**
     * Applies one event. It also runs on recovery, so it must depend on its arguments alone.
     *
     * @return the new state, which may be the given one changed in place
     */
    S apply(S state, E event);

    /**
     * Handles one message.
     *
     * @throws Exception if so, nothing of the turn is stored or sent (<a href="{@docRoot}/index.html#D1">D1</a>,
     *     <a href="{@docRoot}/index.html#D5">D5</a>)
     */
    void receive(DurableContext<T, E, S> ctx, T message) throws Exception;

    /**
     * Runs once per instance, as a turn of its own, when the state has been loaded. Piped work does not outlive an
     * instance, so start it again here.
     *
     * @throws Exception if so, the entity does not start, and its stored mail waits
     */
    default void recovered(DurableContext<T, E, S> ctx) throws Exception {}
}
