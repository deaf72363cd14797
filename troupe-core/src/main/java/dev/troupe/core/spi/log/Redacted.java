package dev.troupe.core.spi.log;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A copy of an exception's classes and frames, without the fields and long messages that may hold what an actor was sent. */
public final class Redacted extends Throwable {
    private static final int LONGEST_MESSAGE = 500;
    private static final int MOST_FRAMES = 64;
    private static final int MOST_COPIES = 8;

    private final String type;

    private Redacted(Throwable original, @Nullable String message, StackTraceElement[] frames) {
        super(message);
        type = typeOf(original);
        setStackTrace(frames);
    }

    /**
     * Prints an exception with its causes and what it suppressed, but with no messages. It calls the exception's methods,
     * which are user code.
     */
    public static String stackTrace(Throwable original) {
        var text = new StringWriter();
        copy(original, false, new IdentityHashMap<>()).printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    /** Returns a copy of bounded size, for keeping. It has the start of each message, and prints as the original does. */
    public static Throwable clipped(Throwable original) {
        try {
            return copy(original, true, new IdentityHashMap<>());
        } catch (RuntimeException | StackOverflowError _) {
            return new Redacted(original, "(it cannot be printed)", new StackTraceElement[0]);
        }
    }

    private static Redacted copy(Throwable original, boolean clip, Map<Throwable, Redacted> copies) {
        Redacted copy = copies.get(original);
        if (copy == null) {
            StackTraceElement[] frames = original.getStackTrace();
            copy = clip
                    ? new Redacted(
                            original,
                            startOf(original.getMessage()),
                            Arrays.copyOf(frames, Math.min(frames.length, MOST_FRAMES)))
                    : new Redacted(original, null, frames);
            copies.put(original, copy);
            Throwable cause = original.getCause();
            if (cause != null && !(clip && copies.size() >= MOST_COPIES)) {
                copy.initCause(copy(cause, clip, copies));
            }
            for (Throwable suppressed : original.getSuppressed()) {
                if (!(clip && copies.size() >= MOST_COPIES)) {
                    copy.addSuppressed(copy(suppressed, clip, copies));
                }
            }
        }
        return copy;
    }

    private static @Nullable String startOf(@Nullable String message) {
        return message == null || message.length() <= LONGEST_MESSAGE
                ? message
                : message.substring(0, LONGEST_MESSAGE) + "...";
    }

    /** Returns the name of an exception's class, or for a copy, of the original's. */
    public static String typeOf(Throwable exception) {
        return exception instanceof Redacted copy
                ? copy.type
                : exception.getClass().getName();
    }

    /** Returns the name of the original's class. */
    public String type() {
        return type;
    }

    // The JDK prints this, and would put this class's name before the message.
    @Override
    @SuppressWarnings("OverrideThrowableToString")
    public String toString() {
        return getMessage() == null ? type : type + ": " + getMessage();
    }
}
