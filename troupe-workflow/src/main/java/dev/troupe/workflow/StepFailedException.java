package dev.troupe.workflow;

import java.util.List;
import java.util.Objects;

/**
 * Tells a workflow's method that a step or a child has failed. It is made from the record, so that every replay sees the
 * same, and has no cause: what the step threw is logged. If the method catches it, the run goes on.
 */
public final class StepFailedException extends RuntimeException {
    private final String step;
    private final String key;
    private final String reason;
    private final List<String> causes;

    /**
     * Creates one.
     *
     * @param causes the simple names of the classes for which {@link #causedBy} holds, the most exact first
     */
    public StepFailedException(String step, String key, String reason, List<String> causes) {
        super("The step \"" + step + "\" failed: " + reason);
        this.step = Objects.requireNonNull(step);
        this.key = key;
        this.reason = Objects.requireNonNull(reason);
        this.causes = List.copyOf(causes);
    }

    /** Returns the step's name. */
    public String step() {
        return step;
    }

    /** Returns the step's key, with which a later step can take back an effect that it may have had. */
    public String key() {
        return key;
    }

    /** Returns what the step threw, as text. */
    public String reason() {
        return reason;
    }

    /** Returns whether what the step threw, or one of its causes, was of this class. Simple names are compared. */
    public boolean causedBy(Class<? extends Throwable> type) {
        return causes.contains(type.getSimpleName());
    }

    /** Returns the simple names of the classes for which {@link #causedBy} holds. */
    public List<String> causes() {
        return causes;
    }
}
