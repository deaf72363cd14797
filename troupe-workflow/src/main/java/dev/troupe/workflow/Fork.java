package dev.troupe.workflow;

import org.jspecify.annotations.Nullable;

/**
 * A step or a child that runs beside the method.
 *
 * @param <R> its result
 */
public interface Fork<R extends @Nullable Object> {
    /**
     * Waits for it to end, and returns its recorded result. A step may call this only after the method has.
     *
     * @throws StepFailedException if it failed
     */
    R join();
}
