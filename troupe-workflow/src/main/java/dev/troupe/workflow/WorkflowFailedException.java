package dev.troupe.workflow;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run failed or was cancelled, and its steps have been undone (<a href="{@docRoot}/index.html#W1">W1</a>). It is made
 * from the record, and has no cause.
 */
public final class WorkflowFailedException extends RuntimeException {
    private final boolean cancelled;
    private final @Nullable String step;
    private final String reason;
    private final List<String> causes;

    /**
     * Creates one.
     *
     * @param causes the names of the classes for which {@link #causedBy} holds
     */
    public WorkflowFailedException(
            String message, boolean cancelled, @Nullable String step, String reason, List<String> causes) {
        super(message);
        this.cancelled = cancelled;
        this.step = step;
        this.reason = reason;
        this.causes = List.copyOf(causes);
    }

    /** Returns whether the run was cancelled. */
    public boolean isCancelled() {
        return cancelled;
    }

    /** Returns the step whose failure ended the run. It is empty if the method threw something of its own. */
    public Optional<String> step() {
        return Optional.ofNullable(step);
    }

    /** Returns what the step or the method threw, as text. */
    public String reason() {
        return reason;
    }

    /** Returns whether what was thrown, or one of its causes, was of this class. */
    public boolean causedBy(Class<? extends Throwable> type) {
        return causes.contains(type.getName());
    }
}
