package dev.troupe.workflow.history;

import dev.troupe.workflow.StepFailedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of an exception.
 *
 * @param step the step that it came from, if the method let it through
 * @param causes the names of its class and its causes' classes, with their superclasses
 */
public record Fault(@Nullable String step, String reason, List<String> causes) {
    private static final int MOST_CAUSES = 8;
    private static final int MOST_CHARACTERS = 2000;

    /** Returns one that no exception stands behind. */
    public static Fault of(String reason) {
        return new Fault(null, reason, List.of());
    }

    /** Describes an exception. It calls the exception's methods, which are user code. */
    public static Fault of(Throwable thrown) {
        if (thrown instanceof StepFailedException failed) {
            return new Fault(cut(failed.step()), cut(failed.reason()), failed.causes());
        }
        Set<String> causes = new LinkedHashSet<>();
        var reason = new StringBuilder();
        try {
            Throwable cause = thrown;
            for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++, cause = cause.getCause()) {
                for (Class<?> type = cause.getClass(); type != Object.class; type = type.getSuperclass()) {
                    causes.add(type.getName());
                }
                String text = cause.toString();
                if (reason.indexOf(text) < 0) {
                    reason.append(depth == 0 ? "" : ", caused by ").append(text);
                }
            }
        } catch (RuntimeException | Error _) {
            reason.append("a ").append(thrown.getClass().getName()).append(" that cannot be printed");
        }
        return new Fault(null, cut(reason.toString()), List.copyOf(causes));
    }

    private static String cut(String text) {
        return text.substring(0, Math.min(text.length(), MOST_CHARACTERS));
    }

    /** Returns the reason, with its step. */
    public String describe() {
        return step == null ? reason : "the step \"" + step + "\" failed: " + reason;
    }
}
