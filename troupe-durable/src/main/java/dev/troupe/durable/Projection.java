package dev.troupe.durable;

import java.time.Duration;
import java.util.Optional;

/**
 * A named reader of one entity type's events, with a position. Any thread may call it, on any node that has
 * registered it. Its methods block on the store, and throw {@link StoreException} if that is closed or out of reach.
 */
public interface Projection extends AutoCloseable {
    /** How far a projection has come. */
    enum State {
        /** Every committed event has been handled. */
        CAUGHT_UP,
        /** Events are waiting. */
        BEHIND,
        /** The projector threw, or an event cannot be read. It is being tried again, and later events wait. */
        STALLED
    }

    /**
     * What is known of a projection.
     *
     * @param state how far it has come
     * @param handled the events behind its position, since the start or the last rebuild
     * @param runner the process that runs it, if any does
     * @param problem while it is stalled: the event, the number of attempts and the last failure
     */
    record Status(State state, long handled, Optional<String> runner, Optional<String> problem) {}

    /** Returns its status. */
    Status status();

    /** Blocks until every event committed before this call has been handled. Returns false at the timeout. */
    boolean awaitCaughtUp(Duration timeout);

    /**
     * Moves its position back to the start. Its runner then calls {@link Projector#reset}, and sends all events again.
     *
     * @throws IllegalStateException if the projector does not implement {@code reset}, as a lambda does not
     */
    void rebuild();

    /**
     * Stops running it in this process, and lets another node take it. A stored position stays. It waits for the event in
     * hand, which it interrupts after the system's close timeout. Closing the {@link Durable} does this too.
     */
    @Override
    void close();
}
