package dev.troupe.workflow;

import dev.troupe.Backoff;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.workflow.run.Messaging;
import dev.troupe.workflow.run.StepPlan;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * Work with an effect, whose result is recorded. It runs at least once, on a virtual thread, and may block, ask and
 * throw. Every attempt, and every attempt of its undo, gets the same key: at most 40 ASCII characters that no other step
 * of any run has (W2). Immutable: each setter returns a copy. Applications do not implement this interface.
 *
 * @param <R> the result
 */
public interface Step<R extends @Nullable Object> {
    /**
     * Work with a result.
     *
     * @param <R> the result
     */
    @FunctionalInterface
    interface Work<R extends @Nullable Object> {
        /** Makes one attempt. */
        R run(String key) throws Exception;
    }

    /** Work with no result. */
    @FunctionalInterface
    interface Action {
        /** Makes one attempt. */
        void run(String key) throws Exception;
    }

    /**
     * Takes back a step's effect, if it had one. What it sends to a durable actor under an id that holds the key does not
     * pass for a repeat of the step's message. Only the very ask for a value that the step made does, and so gets its reply.
     *
     * @param <R> the step's result
     */
    @FunctionalInterface
    interface Undo<R extends @Nullable Object> {
        /**
         * Makes one attempt.
         *
         * @param result empty if the step has none, or threw or timed out, so that its outcome is unknown
         */
        void run(String key, Optional<@NonNull R> result) throws Exception;
    }

    /**
     * Describes a step with a result.
     *
     * @throws IllegalArgumentException if the name is malformed, or the result cannot be stored (D8)
     */
    static <R extends @Nullable Object> Step<R> of(String name, Class<@NonNull R> result, Work<R> work) {
        return StepPlan.of(name, result, work);
    }

    /** Describes a step with no result. */
    static Step<@Nullable Void> of(String name, Action action) {
        Objects.requireNonNull(action, "The action is null");
        return Step.<@Nullable Void>of(name, Void.class, key -> {
            action.run(key);
            return null;
        });
    }

    /**
     * Describes a step that asks an actor. A durable actor gets the key as the message id, so the request takes effect once
     * (D4), and it is asked again if its node goes away.
     */
    static <T, R extends @Nullable Object> Step<R> ask(
            String name, Class<@NonNull R> result, Pid<T> actor, Function<Reply<R>, T> request) {
        return of(name, result, Messaging.ask(actor, request));
    }

    /** Like {@link #ask}, for an acknowledgement. */
    static <T> Step<@Nullable Void> call(String name, Pid<T> actor, Function<Reply<@Nullable Void>, T> request) {
        return Step.<T, @Nullable Void>ask(name, Void.class, actor, request);
    }

    /**
     * Describes a step that tells an actor, and fails if the tell returns false. At a durable actor it takes effect once,
     * under the same message id as an {@link #ask}.
     */
    static <T> Step<@Nullable Void> tell(String name, Pid<T> actor, T message) {
        return of(name, Messaging.tell(actor, message));
    }

    /**
     * Sets how long one attempt of the step or its undo may take: a minute by default. Then its thread is interrupted, and
     * it fails with a {@link java.util.concurrent.TimeoutException}.
     */
    Step<R> timeout(Duration timeout);

    /**
     * Sets how many attempts may fail, counting the first, and the durable waits in between. By default there is one. An
     * attempt that a crash cuts short is not counted.
     */
    Step<R> retry(int attempts, Backoff backoff);

    /** Limits {@link #retry} to the exceptions that pass this test. */
    Step<R> retryIf(Predicate<? super Exception> retryable);

    /**
     * Sets what takes the step back if the run fails or is cancelled, or if the step fails and the method goes on without it.
     * It is retried until it returns (W1).
     */
    Step<R> undo(Undo<R> undo);
}
