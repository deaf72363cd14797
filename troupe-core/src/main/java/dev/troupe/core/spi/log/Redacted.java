package dev.troupe.core.spi.log;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.IdentityHashMap;
import java.util.Map;

/** An exception's classes and frames without its messages, which often quote what the actor was sent. */
public final class Redacted extends Throwable {
    private final String type;

    private Redacted(Throwable original) {
        type = original.getClass().getName();
        setStackTrace(original.getStackTrace());
    }

    /** Prints an exception with its causes and what it suppressed. It calls the exception's methods, which are user code. */
    public static String stackTrace(Throwable original) {
        var text = new StringWriter();
        copy(original, new IdentityHashMap<>()).printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    private static Redacted copy(Throwable original, Map<Throwable, Redacted> copies) {
        Redacted copy = copies.get(original);
        if (copy == null) {
            copy = new Redacted(original);
            copies.put(original, copy);
            Throwable cause = original.getCause();
            if (cause != null) {
                copy.initCause(copy(cause, copies));
            }
            for (Throwable suppressed : original.getSuppressed()) {
                copy.addSuppressed(copy(suppressed, copies));
            }
        }
        return copy;
    }

    @Override
    @SuppressWarnings(
            "OverrideThrowableToString") // the JDK prints this, and would put this class's name before a message
    public String toString() {
        return type;
    }
}
