package dev.troupe.durable;

/**
 * A durable actor that stores only its latest state. It is the simplest way to be durable: one record, and {@link
 * StateContext#set}. Choose a {@link DurableActor} when the history matters, or when the state is large and changes a
 * little at a time.
 *
 * <!-- given: Durable durable; -->
 * {@snippet :
 * record Report(double celsius) {}
 * record Twin(double celsius, long reports) {}
 *
 * final class Thermometer implements StateActor<Report, Twin> {
 *     public Twin initial() {
 *         return new Twin(0, 0);
 *     }
 *
 *     public void receive(StateContext<Report, Twin> ctx, Report report) {
 *         ctx.set(new Twin(report.celsius(), ctx.state().reports() + 1));
 *     }
 * }
 *
 * var type = EntityType.ofState("thermometer", Report.class, Twin.class, Thermometer::new);
 * durable.entities(type).get("kitchen").tell(new Report(21.5));
 * }
 *
 * <p>A turn may be thrown away and run again (<a href="{@docRoot}/index.html#D2">D2</a>), so a handler should have no
 * effect except through its context, its replies and its tells. It may not ask. After a crash, the entity gets a new
 * instance and its stored state.
 *
 * @param <T> the messages
 * @param <S> the state
 */
public interface StateActor<T, S> {
    /** Returns the state of an entity that has never been set. */
    S initial();

    /**
     * Handles one message.
     *
     * @throws Exception if so, nothing of the turn is stored or sent (<a href="{@docRoot}/index.html#D1">D1</a>,
     *     <a href="{@docRoot}/index.html#D5">D5</a>)
     */
    void receive(StateContext<T, S> ctx, T message) throws Exception;

    /**
     * Runs once per instance, as a turn of its own, when the state has been loaded. Piped work does not outlive an
     * instance, so start it again here.
     *
     * @throws Exception if so, the entity does not start, and its stored mail waits
     */
    default void recovered(StateContext<T, S> ctx) throws Exception {}
}
