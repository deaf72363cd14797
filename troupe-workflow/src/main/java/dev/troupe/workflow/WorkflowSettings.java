package dev.troupe.workflow;

import dev.troupe.workflow.replay.ProgrammingErrors;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A workflow's settings. Immutable: each setter returns a copy.
 *
 * {@snippet :
 * WorkflowSettings settings = WorkflowSettings.defaults()
 *         .maxConcurrentSteps(50)
 *         .retention(Duration.ofDays(90))
 *         .stuckOn(e -> WorkflowSettings.isProgrammingError(e) || e instanceof NumberFormatException);
 * }
 */
public final class WorkflowSettings {
    private static final WorkflowSettings DEFAULTS =
            new WorkflowSettings(1000, null, WorkflowSettings::isProgrammingError);

    private final int maxConcurrentSteps;
    private final @Nullable Duration retention;
    private final Predicate<? super Throwable> stuckOn;

    private WorkflowSettings(
            int maxConcurrentSteps, @Nullable Duration retention, Predicate<? super Throwable> stuckOn) {
        if (maxConcurrentSteps < 1) {
            throw new IllegalArgumentException("maxConcurrentSteps must be positive, but got " + maxConcurrentSteps);
        } else if (retention != null && !retention.isPositive()) {
            throw new IllegalArgumentException("retention must be positive, but got " + retention);
        }
        this.maxConcurrentSteps = maxConcurrentSteps;
        this.retention = retention;
        this.stuckOn = stuckOn;
    }

    /** Returns the defaults. */
    public static WorkflowSettings defaults() {
        return DEFAULTS;
    }

    /**
     * Returns whether an exception, or one of its causes, shows a bug: any {@link Error}, a wrong use of the workflow
     * API, or one of the JDK's exceptions for a null pointer, a cast, an index, arithmetic, an array, a format string,
     * a pattern match, a concurrent modification or an unsupported operation.
     */
    public static boolean isProgrammingError(Throwable thrown) {
        return ProgrammingErrors.includes(thrown);
    }

    /**
     * Sets how many of the workflow's steps and undos may run at once on one node: 1,000 by default. The others wait in
     * line, where they hold no thread and their timeouts have not begun. A {@link Limit} none of whose steps is running
     * may start one beyond this number, since the others may be waiting for that limit.
     *
     * @throws IllegalArgumentException unless it is positive
     */
    public WorkflowSettings maxConcurrentSteps(int steps) {
        return new WorkflowSettings(steps, retention, stuckOn);
    }

    /** Returns how many steps and undos may run at once on one node. */
    public int maxConcurrentSteps() {
        return maxConcurrentSteps;
    }

    /**
     * Has each run deleted with its children once it has been ended for this long, also one that ended before this was
     * set. Its id then starts a new run. By default runs are kept, so that an id never runs twice.
     *
     * @throws IllegalArgumentException unless it is positive
     */
    public WorkflowSettings retention(Duration kept) {
        return new WorkflowSettings(maxConcurrentSteps, Objects.requireNonNull(kept, "The retention is null"), stuckOn);
    }

    /** Returns how long an ended run is kept, if not for good. */
    public Optional<Duration> retention() {
        return Optional.ofNullable(retention);
    }

    /**
     * Sets which exceptions from the workflow's method make a run {@link RunState#STUCK}, so that it goes on under a
     * fixed release (<a href="{@docRoot}/index.html#W5">W5</a>). Any other has the run's steps undone, and fails it.
     * The default is {@link #isProgrammingError}. An {@link OutOfMemoryError} makes the run stuck whatever the test
     * says.
     */
    public WorkflowSettings stuckOn(Predicate<? super Throwable> test) {
        return new WorkflowSettings(maxConcurrentSteps, retention, Objects.requireNonNull(test, "The test is null"));
    }

    /** Returns the test for exceptions that make a run stuck. */
    public Predicate<? super Throwable> stuckOn() {
        return stuckOn;
    }
}
