package dev.troupe.workflow;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One call that a run's method has made.
 *
 * @param name its name
 * @param kind what was called
 * @param state where it stands
 * @param key what a step and its undo are given (<a href="{@docRoot}/index.html#W2">W2</a>), and a child's run id
 * @param startedAt when the method called it
 * @param endedAt when it ended, apart from its undo
 * @param dueAt when its wait ends, or its next attempt begins
 * @param attemptCount how often it has been attempted, apart from its undo
 * @param attempts the last 20 attempts of a step and its undo, oldest first
 * @param childWorkflow the name of a child's workflow
 */
public record StepStatus(
        String name,
        Kind kind,
        State state,
        String key,
        Instant startedAt,
        Optional<Instant> endedAt,
        Optional<Instant> dueAt,
        int attemptCount,
        List<Attempt> attempts,
        Optional<String> childWorkflow) {
    /** What was called. */
    public enum Kind {
        /** {@link WorkflowContext#run} or {@link WorkflowContext#fork}. */
        STEP,
        /** A sleep or a timer. */
        SLEEP,
        /** {@link WorkflowContext#awaitSignal} or {@link WorkflowContext#signal}. */
        SIGNAL,
        /** {@link WorkflowContext#child}. */
        CHILD,
        /** {@link WorkflowContext#changed} or {@link WorkflowContext#retired}. */
        CHANGE
    }

    /** Where a call stands. */
    public enum State {
        /** An attempt or a child is under way, or the attempt is in line. */
        RUNNING,
        /** It waits for a time, a signal or its next attempt. */
        WAITING,
        /** It ended well. */
        COMPLETED,
        /** No signal came in time. */
        TIMED_OUT,
        /** Its last attempt threw or timed out, or the child did not complete. */
        FAILED,
        /** The run gave it up. */
        CANCELLED,
        /** Its undo is running, or waits for its next attempt. */
        UNDOING,
        /** Its undo has returned. */
        UNDONE,
        /** An operator gave up its undo. */
        UNDO_SKIPPED
    }

    /**
     * One attempt.
     *
     * @param undo whether it is one of the undo
     * @param startedAt when it began
     * @param endedAt when it ended; for one that a crash cut short, when that was noticed
     * @param error what went wrong
     */
    public record Attempt(boolean undo, Instant startedAt, Optional<Instant> endedAt, Optional<String> error) {}
}
