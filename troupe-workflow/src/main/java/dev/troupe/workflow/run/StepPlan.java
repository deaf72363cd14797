package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.Backoff;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.store.Address;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * Every {@link Step}.
 *
 * @param <R> the result
 */
public final class StepPlan<R extends @Nullable Object> implements Step<R>, Call {
    private record Policy(Duration timeout, int attempts, Backoff backoff, Predicate<? super Exception> retryable) {
        static final Policy DEFAULT = new Policy(Duration.ofMinutes(1), 1, Backoff.none(), _ -> true);
    }

    private final String name;
    private final Values<R> results;
    private final Work<R> work;
    private final @Nullable Undo<R> undo;
    private final Policy policy;

    private StepPlan(String name, Values<R> results, Work<R> work, @Nullable Undo<R> undo, Policy policy) {
        this.name = name;
        this.results = results;
        this.work = work;
        this.undo = undo;
        this.policy = policy;
    }

    /** See {@link Step#of(String, Class, Work)}. */
    public static <R extends @Nullable Object> Step<R> of(String name, Class<@NonNull R> result, Work<R> work) {
        return new StepPlan<R>(
                Address.check(name, "step's name"),
                Values.<R>of(result),
                requireNonNull(work, "The work is null"),
                null,
                Policy.DEFAULT);
    }

    @Override
    public Step<R> timeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("The timeout of \"" + name + "\" must be positive, but got " + timeout);
        }
        return with(new Policy(timeout, policy.attempts(), policy.backoff(), policy.retryable()));
    }

    @Override
    public Step<R> retry(int attempts, Backoff backoff) {
        if (attempts < 1) {
            throw new IllegalArgumentException(
                    "The attempts of \"" + name + "\" must be positive, but got " + attempts);
        }
        requireNonNull(backoff, "The backoff is null");
        return with(new Policy(policy.timeout(), attempts, backoff, policy.retryable()));
    }

    @Override
    public Step<R> retryIf(Predicate<? super Exception> retryable) {
        requireNonNull(retryable, "The test is null");
        return with(new Policy(policy.timeout(), policy.attempts(), policy.backoff(), retryable));
    }

    @Override
    public Step<R> undo(Undo<R> action) {
        return new StepPlan<R>(name, results, work, requireNonNull(action, "The undo is null"), policy);
    }

    private Step<R> with(Policy changed) {
        return new StepPlan<R>(name, results, work, undo, changed);
    }

    @Override
    public Kind kind() {
        return Kind.STEP;
    }

    @Override
    public String name() {
        return name;
    }

    Values<R> results() {
        return results;
    }

    Duration timeLimit() {
        return policy.timeout();
    }

    boolean hasUndo() {
        return undo != null;
    }

    R perform(String key) throws Exception {
        return work.run(key);
    }

    void takeBack(String key, byte @Nullable [] result, References references) throws Exception {
        requireNonNull(undo).run(key, Optional.ofNullable(results.decode(result, references)));
    }

    /** Returns the microseconds to wait after this many failures, or {@link History#NEVER}. It runs user code. */
    long retryAfter(int failures, Throwable thrown, double chance) {
        return failures < policy.attempts()
                        && thrown instanceof Exception exception
                        && policy.retryable().test(exception)
                ? Micros.of(policy.backoff().delay(failures, chance), "backoff")
                : History.NEVER;
    }

    @Override
    public String toString() {
        return "Step[" + name + "]";
    }
}
