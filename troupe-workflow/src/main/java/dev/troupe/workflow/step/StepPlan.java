package dev.troupe.workflow.step;

import static java.util.Objects.requireNonNull;

import dev.troupe.Backoff;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.spi.StepKeys;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.Step;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * The implementation of {@link Step}: a step's code and settings. Immutable once it is returned, as each setter changes a
 * fresh copy.
 *
 * @param <R> the result
 */
public final class StepPlan<R extends @Nullable Object> implements Step<R> {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(1);

    /** Where a step's effect happens, as far as Troupe knows. */
    enum Receiver {
        UNKNOWN,
        /** A durable actor, whose reply proves the effect. */
        ASKED_ENTITY,
        /** A durable actor. The stored message may yet become a dead letter, so the step's result proves nothing. */
        TOLD_ENTITY,
        DATABASE
    }

    /** An undo of either kind. */
    @FunctionalInterface
    private interface Reversal<R extends @Nullable Object> {
        void run(String key, Optional<EffectCheck.Done<R>> recorded) throws Exception;
    }

    private final String name;
    private final Values<R> results;
    private final Work<R> work;
    private final Receiver receiver;
    private final EffectCheck<R> check;
    private @Nullable Reversal<R> undo;
    private Duration timeout = DEFAULT_TIMEOUT;
    private RetryPolicy retries = RetryPolicy.NONE;
    private boolean interruptsOnCancel;
    private @Nullable DataSource source;
    private @Nullable PermitSource limit;
    private String limitKey = "";

    StepPlan(String name, Values<R> results, Work<R> work, Receiver receiver, EffectCheck<R> check) {
        this.name = Misuse.checkName(name, "step's name");
        this.results = results;
        this.work = requireNonNull(work, "The work is null");
        this.receiver = receiver;
        this.check = check;
    }

    /** See {@link Step#of(String, Class, Work)}. */
    public static <R extends @Nullable Object> Step<R> of(String name, Class<@NonNull R> result, Work<R> work) {
        return new StepPlan<R>(name, Values.<R>of(result), work, Receiver.UNKNOWN, _ -> Optional.empty());
    }

    /** Returns a step that is about to run, or throws if its settings do not go together. */
    public static <R extends @Nullable Object> StepPlan<R> checked(Step<R> step, StepHost host) {
        var plan = (StepPlan<R>) requireNonNull(step, "The step is null");
        if (plan.retries.hasIdleTest()) {
            throw Misuse.state("The step \"" + plan.name + "\" has retryIf without retry, so it would never be retried."
                    + " Add retry(attempts, backoff), or remove retryIf.");
        } else if (plan.limit != null && !plan.limit.isIn(host.node())) {
            throw Misuse.argument("The step \"" + plan.name + "\" has the limit " + Paths.quote(plan.limit.name())
                    + ", which is registered with another Durable than its workflow");
        }
        return plan;
    }

    private StepPlan<R> copy() {
        var copy = new StepPlan<R>(name, results, work, receiver, check);
        copy.undo = undo;
        copy.timeout = timeout;
        copy.retries = retries;
        copy.interruptsOnCancel = interruptsOnCancel;
        copy.source = source;
        copy.limit = limit;
        copy.limitKey = limitKey;
        return copy;
    }

    /** Returns a copy that names the database of its transaction. */
    StepPlan<R> on(DataSource database) {
        StepPlan<R> copy = copy();
        copy.source = database;
        return copy;
    }

    @Override
    public Step<R> timeout(Duration limit) {
        if (!limit.isPositive()) {
            throw Misuse.argument("The timeout of \"" + name + "\" must be positive, but got " + limit);
        }
        StepPlan<R> copy = copy();
        copy.timeout = limit;
        return copy;
    }

    @Override
    public Step<R> retry(int attempts, Backoff backoff) {
        if (attempts < 1) {
            throw Misuse.argument("The attempts of \"" + name + "\" must be positive, but got " + attempts);
        }
        requireNonNull(backoff, "The backoff is null");
        return with(new RetryPolicy(attempts, backoff, retries.retryable(), retries.pauses()));
    }

    @Override
    public Step<R> retryIf(Predicate<? super Exception> retryable) {
        requireNonNull(retryable, "The test is null");
        return with(new RetryPolicy(retries.attempts(), retries.backoff(), retryable, retries.pauses()));
    }

    @Override
    public Step<R> pauseWhenExhausted() {
        return with(new RetryPolicy(retries.attempts(), retries.backoff(), retries.retryable(), true));
    }

    private Step<R> with(RetryPolicy policy) {
        StepPlan<R> copy = copy();
        copy.retries = policy;
        return copy;
    }

    @Override
    public Step<R> interruptOnCancel() {
        StepPlan<R> copy = copy();
        copy.interruptsOnCancel = true;
        return copy;
    }

    @Override
    public Step<R> limit(Limiter limiter) {
        return limitedBy(limiter, "");
    }

    @Override
    public Step<R> limit(Limiter limiter, String key) {
        return limitedBy(limiter, Misuse.checkName(key, "limit's key"));
    }

    private Step<R> limitedBy(Limiter limiter, String key) {
        StepPlan<R> copy = copy();
        copy.limit = (PermitSource) requireNonNull(limiter, "The limiter is null");
        copy.limitKey = key;
        return copy;
    }

    @Override
    public Step<R> undo(Undo<R> action) {
        requireNonNull(action, "The undo is null");
        return withUndo((key, recorded) -> {
            Optional<EffectCheck.Done<R>> done = recorded.isEmpty() && isTransaction() ? settle(key) : recorded;
            action.run(key, done.flatMap(known -> Optional.<@NonNull R>ofNullable(known.result())));
        });
    }

    @Override
    public Step<R> undoIfDone(DoneUndo<R> action) {
        requireNonNull(action, "The undo is null");
        if (receiver != Receiver.ASKED_ENTITY && receiver != Receiver.TOLD_ENTITY) {
            throw Misuse.state("The step \"" + name + "\" cannot have undoIfDone, which needs a Step.ask, Step.call or"
                    + " Step.tell to a durable actor. Use undo, and make it work from the key.");
        }
        return withUndo((key, recorded) -> {
            Optional<EffectCheck.Done<R>> done =
                    recorded.isEmpty() || receiver == Receiver.TOLD_ENTITY ? settle(key) : recorded;
            if (done.isPresent()) {
                action.run(key + StepKeys.UNDO_SUFFIX, done.get().result());
            }
        });
    }

    private Step<R> withUndo(Reversal<R> reversal) {
        StepPlan<R> copy = copy();
        copy.undo = reversal;
        return copy;
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns how the result is stored. */
    public Values<R> results() {
        return results;
    }

    /** Returns the limit that its attempts wait for, if it has one. */
    public @Nullable PermitSource limit() {
        return limit;
    }

    /** Returns its key within that limit, which is empty if it has none. */
    public String limitKey() {
        return limitKey;
    }

    /** Returns whether it has an undo. */
    public boolean hasUndo() {
        return undo != null;
    }

    /** Returns whether a running attempt ends when the run begins to undo its steps. */
    public boolean interruptsOnCancel() {
        return interruptsOnCancel;
    }

    /** Returns whether it is a transaction in a database of the application's. */
    public boolean isTransaction() {
        return receiver == Receiver.DATABASE;
    }

    @Nullable
    DataSource source() {
        return source;
    }

    Duration timeLimit() {
        return timeout;
    }

    RetryPolicy retries() {
        return retries;
    }

    R perform(String key) throws Exception {
        return work.run(key);
    }

    Optional<EffectCheck.Done<R>> settle(String key) throws Exception {
        return check.settle(key);
    }

    /** Runs the undo, given the step's result if the history has one. */
    void takeBack(String key, Optional<EffectCheck.Done<R>> recorded) throws Exception {
        requireNonNull(undo).run(key, recorded);
    }

    @Override
    public String toString() {
        return "Step[" + name + "]";
    }
}
