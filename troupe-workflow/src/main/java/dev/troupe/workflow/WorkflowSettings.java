package dev.troupe.workflow;

import java.time.Duration;

/** A workflow's settings. Immutable: each setter returns a copy, and refuses a value that is not positive. */
public final class WorkflowSettings {
    private static final WorkflowSettings DEFAULTS = new WorkflowSettings(1000, Duration.ofDays(30));

    private final int maxConcurrentSteps;
    private final Duration retention;

    private WorkflowSettings(int maxConcurrentSteps, Duration retention) {
        if (maxConcurrentSteps < 1) {
            throw new IllegalArgumentException("maxConcurrentSteps must be positive, but got " + maxConcurrentSteps);
        } else if (!retention.isPositive()) {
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

    /** Sets how long an ended run is kept: 30 days by default. Then it is deleted with its children, and its id is free. */
    public WorkflowSettings retention(Duration kept) {
        return new WorkflowSettings(maxConcurrentSteps, kept);
    }

    /** Returns how long an ended run is kept. */
    public Duration retention() {
        return retention;
    }
}
