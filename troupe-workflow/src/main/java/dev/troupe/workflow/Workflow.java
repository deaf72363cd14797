package dev.troupe.workflow;

import org.jspecify.annotations.Nullable;

/**
 * A workflow's method. It is replayed from the top, so outside its steps it must be deterministic and have no effect
 * (W3). There, a tell or an ask throws.
 *
 * @param <I> the input
 * @param <O> the result
 */
@FunctionalInterface
public interface Workflow<I extends @Nullable Object, O extends @Nullable Object> {
    /** Returns the run's result. If it throws, the run's steps are undone and the run fails (W1). */
    O run(WorkflowContext flow, I input) throws Exception;
}
