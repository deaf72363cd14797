package dev.troupe.workflow;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The handle of a run, valid on any node and across restarts. All methods but {@link #id} block, and may not be called
 * in a durable turn. Those that change the run return once the change is stored. They wait out a failover, and throw
 * {@link dev.troupe.AskException} after the system's ask timeout.
 *
 * @param <O> the result
 */
public interface Run<O extends @Nullable Object> {
    /** Returns the run's id. */
    String id();

    /**
     * Waits for the run to end, and returns its result.
     *
     * @throws WorkflowFailedException if it failed or was cancelled, once its steps are undone (W1)
     * @throws dev.troupe.AskException with {@code TIMEOUT} if it has not ended in time; the run goes on
     * @throws java.util.NoSuchElementException if there is no such run
     */
    O result(Duration timeout);

    /**
     * Reads the run and each of its steps from the store, without waking it.
     *
     * @throws java.util.NoSuchElementException if there is no such run
     * @throws dev.troupe.durable.StoreException if the store does not answer within the system's ask timeout
     */
    RunStatus status();

    /**
     * Stores a signal, which is kept until the run waits for it (W4).
     *
     * @return false if the run is unknown, has ended or is being undone
     * @throws IllegalArgumentException if the value cannot be stored, or the run now waits for another type by that name
     * @throws IllegalStateException if the run is past its limit on signals or on size
     */
    boolean signal(String name, Object value);

    /** Like {@link #signal(String, Object)}, but a signal whose id the run has seen is not stored again, and gives true. */
    boolean signal(String name, Object value, String signalId);

    /**
     * Has the run let its running steps settle, undo its steps and end as {@link RunState#CANCELLED} (W1). It does not
     * wait for that.
     *
     * @return false if the run is unknown, has completed, or is failing or has failed
     */
    boolean cancel();

    /** Has a {@link RunState#STUCK} run try its undo or its replay again now. Returns false if it is not stuck. */
    boolean retry();

    /**
     * Gives up the undo at which the run is {@link RunState#STUCK}, and goes on with the next. The step's effect stays.
     *
     * @return false unless the run is stuck at that step's undo, or has skipped it
     */
    boolean skipUndo(String step);
}
