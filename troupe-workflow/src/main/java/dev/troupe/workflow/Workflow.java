package dev.troupe.workflow;

import org.jspecify.annotations.Nullable;

/**
 * A workflow's method. It is replayed from the top, so outside its steps it must be deterministic and have no effect
 * (<a href="{@docRoot}/index.html#W3">W3</a>). There, a tell or an ask throws. {@link Workflows} has an example.
 *
 * @param <I> the input
 * @param <O> the result
 */
@FunctionalInterface
public interface Workflow<I extends @Nullable Object, O extends @Nullable Object> {
    /**
     * Takes a run from its input to its result.
     *
     * @throws Exception to have the run's steps undone, and the run fail (<a href="{@docRoot}/index.html#W1">W1</a>). A
     *     {@linkplain WorkflowSettings#isProgrammingError programming error} makes the run {@link RunState#STUCK}
     *     instead (<a href="{@docRoot}/index.html#W5">W5</a>).
     */
    O run(WorkflowContext flow, I input) throws Exception;
}
