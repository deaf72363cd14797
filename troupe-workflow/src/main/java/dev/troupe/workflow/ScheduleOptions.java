package dev.troupe.workflow;

import static java.util.Objects.requireNonNull;

/** How a {@link Schedule} behaves. Immutable: each setter returns a copy. */
public final class ScheduleOptions {
    /** What happens when a time comes while a run of the schedule is open. */
    public enum Overlap {
        /** The time is skipped. This is the default. */
        SKIP,
        /** The time waits for that run to end. {@link CatchUp} says which of the times that have waited then start. */
        WAIT,
        /** That run is cancelled, and the time waits until it has been undone. */
        CANCEL,
        /** The time starts its run all the same. */
        ALLOW
    }

    /** Which times still start when they are late, as after downtime. */
    public enum CatchUp {
        /** Only the latest. This is the default. */
        LATEST,
        /** All, oldest first. Each waits for the run before it, unless overlap is allowed. */
        ALL,
        /** None that is a minute late or more. */
        NONE
    }

    private static final ScheduleOptions DEFAULTS =
            new ScheduleOptions(Overlap.SKIP, CatchUp.LATEST, RunOptions.defaults());

    private final Overlap overlap;
    private final CatchUp catchUp;
    private final RunOptions runOptions;

    private ScheduleOptions(Overlap overlap, CatchUp catchUp, RunOptions runOptions) {
        this.overlap = requireNonNull(overlap, "The overlap policy is null");
        this.catchUp = requireNonNull(catchUp, "The catch-up policy is null");
        this.runOptions = requireNonNull(runOptions, "The run options are null");
    }

    /** Returns the defaults: skip a time while a run is open, and after downtime start only the latest. */
    public static ScheduleOptions defaults() {
        return DEFAULTS;
    }

    /** Sets what happens when a time comes while a run is open. */
    public ScheduleOptions overlap(Overlap policy) {
        return new ScheduleOptions(policy, catchUp, runOptions);
    }

    /** Returns the overlap policy. */
    public Overlap overlap() {
        return overlap;
    }

    /** Sets which late times still start. */
    public ScheduleOptions catchUp(CatchUp policy) {
        return new ScheduleOptions(overlap, policy, runOptions);
    }

    /** Returns the catch-up policy. */
    public CatchUp catchUp() {
        return catchUp;
    }

    /** Sets the tags and the deadline of each run. A deadline keeps one run that hangs from holding up all later ones. */
    public ScheduleOptions runOptions(RunOptions options) {
        return new ScheduleOptions(overlap, catchUp, options);
    }

    /** Returns the options of each run. */
    public RunOptions runOptions() {
        return runOptions;
    }
}
