package dev.troupe.workflow.step;

import dev.troupe.Backoff;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.history.RunMessage.Ending;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What follows a step's failed attempt.
 *
 * @param backoff null until {@code retry} is called
 * @param retryable null until {@code retryIf} is called
 * @param pauses whether the run becomes stuck when the attempts are used up
 */
record RetryPolicy(
        int attempts, @Nullable Backoff backoff, @Nullable Predicate<? super Exception> retryable, boolean pauses) {
    static final RetryPolicy NONE = new RetryPolicy(1, null, null, false);

    /** Returns whether it has a test that can make no difference. */
    boolean hasIdleTest() {
        return retryable != null && backoff == null && !pauses;
    }

    /** Decides after this many failures. It runs user code. */
    Ending after(int failures, Throwable thrown, double chance) {
        Fault fault = Fault.of(thrown);
        boolean exhausted = failures >= attempts;
        if (!(thrown instanceof Exception exception)) { // an error is never retried
            return pauses ? new Ending.Held(fault, History.NEVER) : new Ending.Threw(fault, History.NEVER);
        } else if ((exhausted && !pauses) || (retryable != null && !retryable.test(exception))) {
            return new Ending.Threw(fault, History.NEVER);
        }
        return exhausted || backoff == null
                ? new Ending.Held(fault, History.NEVER)
                : new Ending.Threw(fault, Micros.of(backoff.delay(failures, chance), "backoff"));
    }
}
