package dev.troupe.inspector.view;

import dev.troupe.core.mail.ActorType;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.Supplier;

/** Turns users' classes and objects into text of a bounded length. */
final class Text {
    private static final String POOL = "dev.troupe.core.cell.PoolTarget";
    private static final int LINE = 2000;
    private static final int STACK_TRACE = 100_000;

    private Text() {}

    static String clip(String text) {
        return clip(text, LINE);
    }

    private static String clip(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length) + "…";
    }

    /** Returns a class's name without its package, or the name of an entity type. */
    static String type(Object classOrName) {
        if (!(classOrName instanceof Class<?> type)) {
            return classOrName.toString();
        } else if (type.isArray()) {
            return type.getSimpleName();
        }
        return shorten(ActorType.nameOf(type));
    }

    /** Drops the package from what looks like the name of a class. */
    static String shorten(String name) {
        return name.startsWith(POOL)
                ? "pool"
                : name.replaceFirst("^([a-z_]\\w*\\.)+(?=\\p{Lu})", "").replaceAll("\\$(?!\\d|Lambda)", ".");
    }

    static String of(Object value) {
        return guarded(value, value::toString, LINE);
    }

    /** Returns an exception's class, without its package, and its message. */
    static String summary(Throwable cause) {
        Supplier<String> line =
                () -> type(cause.getClass()) + (cause.getMessage() == null ? "" : ": " + cause.getMessage());
        return guarded(cause, line, LINE);
    }

    static String stackTrace(Throwable cause) {
        Supplier<String> printed = () -> {
            var text = new StringWriter();
            cause.printStackTrace(new PrintWriter(text));
            return text.toString().stripTrailing();
        };
        return guarded(cause, printed, STACK_TRACE);
    }

    /** Printing runs user code, which may throw or recurse without end. */
    private static String guarded(Object value, Supplier<String> printed, int length) {
        try {
            return clip(printed.get(), length);
        } catch (Throwable unprintable) {
            return "(a " + value.getClass().getName() + " that cannot be printed)";
        }
    }
}
