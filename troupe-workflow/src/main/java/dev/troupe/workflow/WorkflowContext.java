package dev.troupe.workflow;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a workflow's method can do. A call that has to wait may unwind the method with an {@link Error}, and the method
 * is replayed when the wait is over (W3, W4).
 *
 * <p>A name has 1 to 255 characters. Steps, sleeps and children share one set of names, and using one twice in a run
 * throws {@link IllegalArgumentException}. Anywhere but in the method itself, as in a step, all but {@link #id} throw
 * {@link IllegalStateException}.
 */
public interface WorkflowContext {
    /** Returns the run's id. */
    String id();

    /** Returns when the run started, or when the latest thing that it has waited for ended. Every replay agrees. */
    Instant now();

    /**
     * Runs a step, and returns its recorded result.
     *
     * @throws StepFailedException if its last attempt threw or timed out
     */
    default <R extends @Nullable Object> R run(Step<R> step) {
        return fork(step).join();
    }

    /** Starts a step beside whatever follows. The run does not end before it, and fails if it fails and is not joined. */
    <R extends @Nullable Object> Fork<R> fork(Step<R> step);

    /**
     * Starts a run of another workflow on the same store, as {@link #fork} starts a step. If this run fails or is
     * cancelled, the child is cancelled and its steps are undone, even after it has completed (W1).
     */
    <I extends @Nullable Object, O extends @Nullable Object> Fork<O> child(
            String name, Workflows<I, O> workflow, I input);

    /** Waits for at least this long, across restarts. */
    void sleep(String name, Duration duration);

    /**
     * Takes the oldest unread signal of this name and type, waiting for one if need be (W4). A run may wait for the same
     * name many times.
     *
     * @return empty if the time ran out first
     */
    <S> Optional<S> awaitSignal(String name, Class<S> type, Duration timeout);

    /**
     * Guards a change to the method. It returns false in runs that had gone past this place before the call was added, and
     * true in all others. Once no run of the first kind is left, the call may be removed.
     */
    boolean changed(String name);
}
