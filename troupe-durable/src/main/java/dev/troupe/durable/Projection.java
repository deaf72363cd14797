package dev.troupe.durable;

import java.time.Duration;
import java.util.Optional;

/**
 * A named reader of one entity type's events, which keeps a read model up to date. Start one with {@link
 * Durable#projectInTransaction}, {@link Durable#projectOnDisk} or {@link Durable#projectInMemory}.
 *
 * {@snippet :
 * void check(Projection totals) {
 *     if (!totals.awaitCaughtUp(Duration.ofSeconds(5))) {
 *         Projection.Status status = totals.status();
 *         IO.println(status.lag() + " behind: " + status.problem().orElse("it is catching up"));
 *     }
 * }
 * }
 *
 * <p>Any thread may call it, on any node that has registered it. Its methods block on the store, and throw {@link
 * StoreException} if the store is closed or out of reach.
 */
public interface Projection extends AutoCloseable {
    /** How far a projection has come. */
    enum State {
        /** Every committed event has been handled. */
        CAUGHT_UP,
        /** Events are waiting. */
        BEHIND,
        /** The projector threw or has not returned, or an event cannot be read. Later events wait. */
        STALLED
    }

    /**
     * What is known of a projection.
     *
     * @param state how far it has come
     * @param handled the number of events that it has handled since its start or its last rebuild
     * @param runner the process that runs it, if any does
     * @param problem while it is stalled, the event and what went wrong
     * @param stalledAt while it is stalled at an event or a deletion that failed, its name for {@link #skip}
     * @param lag how long ago the next event that it has to handle was committed, or zero if there is none
     */
    record Status(
            State state,
            long handled,
            Optional<String> runner,
            Optional<String> problem,
            Optional<String> stalledAt,
            Duration lag) {}

    /** Returns the name that it was started with. */
    String name();

    /** Returns its status. */
    Status status();

    /**
     * Blocks until every event and deletion that was committed before this call has been handled.
     *
     * @return false at the timeout
     */
    boolean awaitCaughtUp(Duration timeout);

    /**
     * Has it pass over the event at which it is stalled, within a few seconds, and log that. The read model then lacks the
     * event until a rebuild. If the event cannot be read, those that its entity stored in the same commit are passed over
     * too.
     *
     * @param stalledAt as {@link Status#stalledAt} gave it
     * @return false if it is no longer stalled at that event, in which case nothing is skipped
     */
    boolean skip(String stalledAt);

    /**
     * Moves its position back to the start, and returns. Its runner then calls the projector's {@code reset}, and sends
     * all events again.
     *
     * @throws IllegalStateException if the projector does not implement {@code reset}, as a lambda does not
     */
    void rebuild();

    /**
     * Stops running it in this process, and lets another node take it. A stored position stays. It waits for a call to
     * the projector that is under way, and interrupts that after the system's close timeout. Closing the {@link
     * Durable} does this too.
     */
    @Override
    void close();
}
