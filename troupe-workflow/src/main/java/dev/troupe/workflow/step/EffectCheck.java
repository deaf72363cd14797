package dev.troupe.workflow.step;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides for good whether a step whose outcome is unknown has had its effect. Only some receivers can do that: a durable
 * actor, and a database.
 *
 * @param <R> the step's result
 */
@FunctionalInterface
interface EffectCheck<R extends @Nullable Object> {
    /**
     * The step has had its effect.
     *
     * @param <R> its result
     */
    record Done<R extends @Nullable Object>(R result) {}

    /** Returns the step's result, or nothing if it had no effect, in which case its key is refused from now on. */
    Optional<Done<R>> settle(String key) throws Exception;
}
