package dev.troupe.durable.codec;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** A type that cannot be registered, a value that cannot be encoded, or bytes that cannot be decoded. */
public sealed class CodecException extends IllegalArgumentException permits NewerReleaseException {
    private static final int MAX_QUOTED_CHARS = 300;

    private final boolean namesField;

    /** Creates the exception. */
    public CodecException(String message) {
        this(message, null, false);
    }

    CodecException(String message, @Nullable Throwable cause, boolean namesField) {
        super(message, cause);
        this.namesField = namesField;
    }

    /** Says what was being done. The cause is what Jackson, a hook or the user's code threw. */
    static CodecException during(String action, Throwable problem) {
        if (problem instanceof VirtualMachineError fatal) {
            throw fatal;
        }
        if (problem instanceof CodecException ours) {
            return ours.reworded(action + ": " + ours.getMessage(), ours.namesField);
        }
        String text = problem instanceof JacksonException jackson ? jackson.getOriginalMessage() : problem.toString();
        return new CodecException(action + ": " + printable(text), problem, false);
    }

    /** Names the innermost field only, so that a deep value does not make a long message. */
    static CodecException inField(String field, Throwable problem) {
        if (problem instanceof CodecException ours && ours.namesField) {
            return ours;
        }
        CodecException located = during("field " + field, problem);
        return located.reworded(String.valueOf(located.getMessage()), true);
    }

    /** Returns an exception of the same class and cause. */
    CodecException reworded(String message, boolean namesField) {
        return new CodecException(message, getCause(), namesField);
    }

    /** Makes text that came from the input short, and safe for one line of a log. */
    static String printable(@Nullable String text) {
        String whole = String.valueOf(text);
        String cut = whole.length() > MAX_QUOTED_CHARS ? whole.substring(0, MAX_QUOTED_CHARS) + "..." : whole;
        return cut.replaceAll("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]", "?");
    }
}
