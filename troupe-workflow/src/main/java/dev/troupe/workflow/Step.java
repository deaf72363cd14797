package dev.troupe.workflow;

import dev.troupe.Backoff;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.workflow.step.MessageSteps;
import dev.troupe.workflow.step.StepPlan;
import dev.troupe.workflow.step.StepResults;
import java.sql.Connection;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * Work with an effect, whose result is recorded. It runs at least once, on a virtual thread, and may block, ask and
 * throw. Every attempt, and every attempt of its undo, gets the same key: at most 40 ASCII characters that no other
 * step of any run has (<a href="{@docRoot}/index.html#W2">W2</a>). Hand it to whatever has the effect, as an
 * idempotency key.
 *
 * <!-- given: WorkflowContext flow; interface Bank { String charge(String key, long cents) throws IOException; void refund(String key) throws IOException; } Bank bank; -->
 * {@snippet :
 * String receipt = flow.run(Step.of("pay", String.class, key -> bank.charge(key, 4900))
 *         .timeout(Duration.ofSeconds(20))
 *         .retry(5, Backoff.exponential(Duration.ofMillis(200), Duration.ofSeconds(30)))
 *         .retryIf(e -> e instanceof IOException)
 *         .undo((key, _) -> bank.refund(key)));
 * }
 *
 * <p>A step is immutable: each setter returns a copy. Applications do not implement this interface.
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
     * SQL with a result.
     *
     * @param <R> the result
     */
    @FunctionalInterface
    interface SqlWork<R extends @Nullable Object> {
        /** Runs the statements. Troupe commits them when this returns, and rolls them back if it throws. */
        R run(Connection transaction) throws Exception;
    }

    /** SQL with no result. */
    @FunctionalInterface
    interface SqlAction {
        /** Runs the statements. Troupe commits them when this returns, and rolls them back if it throws. */
        void run(Connection transaction) throws Exception;
    }

    /**
     * Takes back the effect of a step that is known to have had it.
     *
     * @param <R> the step's result
     */
    @FunctionalInterface
    interface DoneUndo<R extends @Nullable Object> {
        /**
         * Makes one attempt.
         *
         * @param undoKey the same at each attempt, and unlike the step's key; use it as the id of the undo's message
         * @param result the actor's answer, or null for a call or a tell
         */
        void run(String undoKey, R result) throws Exception;
    }

    /**
     * Takes back a step's effect, if it had one.
     *
     * <p>It gets the step's own key. Sending the step's message to a durable actor under that id again is a duplicate,
     * and returns the original reply. Sending the same record with other content is an error, so use another id for
     * that, such as {@code key + ":undo"} (<a href="{@docRoot}/index.html#D4">D4</a>).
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
     * @throws IllegalArgumentException if the name is malformed, or the result cannot be stored
     *     (<a href="{@docRoot}/index.html#D8">D8</a>)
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
     * Describes a step that asks an actor. A durable actor gets the key as the message id, so the request takes effect
     * once (<a href="{@docRoot}/index.html#D4">D4</a>), and it is asked again if its node goes away.
     */
    static <T, R extends @Nullable Object> Step<R> ask(
            String name, Class<@NonNull R> result, Pid<T> actor, Function<Reply<R>, T> request) {
        return MessageSteps.<T, R>ask(name, result, actor, request);
    }

    /** Like {@link #ask}, for an acknowledgement. */
    static <T> Step<@Nullable Void> call(String name, Pid<T> actor, Function<Reply<@Nullable Void>, T> request) {
        return Step.<T, @Nullable Void>ask(name, Void.class, actor, request);
    }

    /**
     * Describes a step that tells an actor, and fails if the tell returns false. At a durable actor it takes effect
     * once, under the same message id as an {@link #ask}.
     */
    static <T> Step<@Nullable Void> tell(String name, Pid<T> actor, T message) {
        return MessageSteps.tell(name, actor, message);
    }

    /**
     * Describes a step whose SQL takes effect exactly once (<a href="{@docRoot}/index.html#D11">D11</a>). Its result is
     * stored in the same transaction, in the table {@code troupe_step_result}, so the SQL needs no idempotency key.
     * After a serialization failure or a deadlock the work runs again, within the same attempt.
     *
     * <p>If the step fails, its transaction has not committed and never will. Its {@link #undo} gets an empty result
     * then.
     *
     * @param source leads to a PostgreSQL or SQLite database, which need not be the store's
     * @throws IllegalArgumentException if the name is malformed, or the result cannot be stored
     *     (<a href="{@docRoot}/index.html#D8">D8</a>)
     */
    static <R extends @Nullable Object> Step<R> transaction(
            String name, Class<@NonNull R> result, DataSource source, SqlWork<R> work) {
        return StepResults.<R>step(name, result, source, work);
    }

    /**
     * Like {@link #transaction(String, Class, DataSource, SqlWork)}. Its result is true, which shows an undo that it
     * has committed.
     */
    static Step<Boolean> transaction(String name, DataSource source, SqlAction action) {
        Objects.requireNonNull(action, "The action is null");
        return transaction(name, Boolean.class, source, transaction -> {
            action.run(transaction);
            return true;
        });
    }

    /**
     * Sets how long one attempt of the step or its undo may take: a minute by default. Then its thread is interrupted,
     * and it fails with a {@link java.util.concurrent.TimeoutException}.
     */
    Step<R> timeout(Duration timeout);

    /**
     * Sets how many attempts may fail, counting the first, and the durable waits in between. By default there is one.
     * An attempt that a crash cuts short is not counted.
     */
    Step<R> retry(int attempts, Backoff backoff);

    /**
     * Limits {@link #retry} to the exceptions that pass this test. Any other fails the step at once. Running a step
     * that has this test but neither {@code retry} nor {@link #pauseWhenExhausted} throws {@link
     * IllegalStateException}.
     */
    Step<R> retryIf(Predicate<? super Exception> retryable);

    /**
     * Has the run become {@link RunState#STUCK} when the attempts are used up, so that the step does not fail and
     * nothing is undone. {@link Run#retry} then gives the step all of its attempts again.
     */
    Step<R> pauseWhenExhausted();

    /**
     * Has a running attempt interrupted when the run is cancelled, passes its deadline or fails. By default it is left
     * to finish. The step's undo runs either way.
     */
    Step<R> interruptOnCancel();

    /**
     * Has each attempt of the step, and of its undo, wait for a permit (W7). It holds no thread while it waits, and the wait
     * does not count towards its timeout. It holds the permit only while it runs. A step has one limit, so this replaces any other.
     */
    Step<R> limit(Limiter limiter);

    /**
     * Like {@link #limit(Limiter)}, under a key such as a customer's id. See {@link Limit#concurrentPerKey(int)}.
     *
     * @param key 1 to 255 characters
     */
    Step<R> limit(Limiter limiter, String key);

    /**
     * Sets what takes the step back if the run fails or is cancelled, or if the step fails and the method goes on
     * without it. It is retried until it returns (<a href="{@docRoot}/index.html#W1">W1</a>).
     */
    Step<R> undo(Undo<R> undo);

    /**
     * Sets an undo that runs only if the step's message took effect. If that is unknown, Troupe first settles it with
     * the actor: either the undo gets the real reply, or the message is refused from then on. If the message had an
     * effect but got no answer, the run is {@link RunState#STUCK}.
     *
     * <!-- given: sealed interface Purse {} record Debit(long cents, Reply<Boolean> paid) implements Purse {} record Credit(long cents, Reply<Void> done) implements Purse {} DurablePid<Purse> purse; -->
     * {@snippet :
     * flow.run(Step.ask("debit", Boolean.class, purse, paid -> new Debit(500, paid)).undoIfDone((undoKey, paid) -> {
     *     if (paid) {   // a declined debit is done too
     *         purse.withId(undoKey).call(done -> new Credit(500, done));
     *     }
     * }));
     * }
     *
     * @throws IllegalStateException unless the step is an {@link #ask}, a {@link #call} or a {@link #tell} to a durable
     *     actor
     */
    Step<R> undoIfDone(DoneUndo<R> undo);
}
