package dev.troupe.workflow;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A workflow's settings. Immutable: each setter returns a copy, and refuses a value that is not positive. */
public final class WorkflowSettings {
    private static final WorkflowSettings DEFAULTS = new WorkflowSettings(1000, null);

    private final int maxConcurrentSteps;
    private final @Nullable Duration retention;

    private WorkflowSettings(int maxConcurrentSteps, @Nullable Duration retention) {
        if (maxConcurrentSteps < 1) {
            throw new IllegalArgumentException("maxConcurrentSteps must be positive, but got " + maxConcurrentSteps);
        } else if (retention != null && !retention.isPositive()) {
            throw new IllegalArgumentException("retention must be positive, but got " + retention);
        }
        this.maxConcurrentSteps = maxConcurrentSteps;
        this.retention = retention;
    }

    /** Returns the defaults. */
    public static WorkflowSettings defaults() {
        return DEFAULTS;
    }

    /**
     * Sets how many of the workflow's steps and undos may run at once on one node: 1,000 by default. The others wait in
     * line, and their timeouts have not begun.
     */
    public WorkflowSettings maxConcurrentSteps(int steps) {
        return new WorkflowSettings(steps, retention);
    }

    /** Returns how many steps and undos may run at once on one node. */
    public int maxConcurrentSteps() {
        return maxConcurrentSteps;
    }

    /**
     * Has each run deleted with its children once it has been ended for this long, also one that ended before this was
     * set. Its id then starts a new run. By default runs are kept, so that an id never runs twice.
     */
    public WorkflowSettings retention(Duration kept) {
        return new WorkflowSettings(maxConcurrentSteps, Objects.requireNonNull(kept, "The retention is null"));
    }

    /** Returns how long an ended run is kept, if not for good. */
    public Optional<Duration> retention() {
        return Optional.ofNullable(retention);
    }
}
