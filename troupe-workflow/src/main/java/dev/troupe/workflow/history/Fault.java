package dev.troupe.workflow.history;

import dev.troupe.core.spi.ExceptionDescription;
import dev.troupe.workflow.StepFailedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a history keeps of an exception. It is the same whichever node the exception was thrown on.
 *
 * @param step the step that it came from, if the method did not catch it
 * @param causes the names of its class and its causes' classes, with their superclasses
 */
public record Fault(@Nullable String step, String reason, List<String> causes) {
    private static final int MAX_CHARACTERS = 2000;

    /** Returns a fault that has no exception. */
    public static Fault of(String reason) {
        return new Fault(null, reason, List.of());
    }

    /** Describes an exception. It calls the exception's methods, which are user code. */
    public static Fault of(Throwable thrown) {
        if (thrown instanceof StepFailedException failed) {
            return new Fault(cut(failed.step()), cut(failed.reason()), failed.causes());
        }
        var description = ExceptionDescription.of(thrown);
        return new Fault(null, description.text(), description.classNames());
    }

    private static String cut(String text) {
        return text.length() <= MAX_CHARACTERS
                ? text
                : text.substring(0, text.offsetByCodePoints(MAX_CHARACTERS + 1, -1));
    }

    /** Returns the reason, with its step. */
    public String describe() {
        return step == null ? reason : "the step \"" + step + "\" failed: " + reason;
    }
}
