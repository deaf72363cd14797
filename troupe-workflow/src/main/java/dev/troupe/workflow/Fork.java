package dev.troupe.workflow;

import org.jspecify.annotations.Nullable;

/**
 * A step, a child, a timer or a wait for a signal that goes on beside the workflow's method.
 *
 * @param <R> its result
 */
public interface Fork<R extends @Nullable Object> {
    /**
     * Waits for it to end. Inside a step, this returns only a result that the method has already joined.
     *
     * @return its recorded result
     * @throws StepFailedException if it failed
     */
    R join();
}
