package dev.troupe.workflow;

import java.util.List;
import java.util.Objects;

/**
 * Tells a workflow's method that a step or a child has failed. It is made from the record, so that every replay sees
 * the same, and has no cause: what the step threw is logged. If the method catches it and goes on, the step's undo runs
 * first, since a step that failed may still have had its effect.
 */
public final class StepFailedException extends RuntimeException {
    private final String step;
    private final String reason;
    private final List<String> causes;

    /**
     * Creates one.
     *
     * @param causes the names of the classes for which {@link #causedBy} holds, the most exact first
     */
    public StepFailedException(String step, String reason, List<String> causes) {
        super("The step \"" + step + "\" failed: " + reason);
        this.step = Objects.requireNonNull(step);
        this.reason = Objects.requireNonNull(reason);
        this.causes = List.copyOf(causes);
    }

    /** Returns the step's name. */
    public String step() {
        return step;
    }

    /** Returns what the step threw, as text. */
    public String reason() {
        return reason;
    }

    /** Returns whether what the step threw, or one of its causes, was of this class. */
    public boolean causedBy(Class<? extends Throwable> type) {
        return causes.contains(type.getName());
    }

    /** Returns the names of the classes for which {@link #causedBy} holds. */
    public List<String> causes() {
        return causes;
    }
}
