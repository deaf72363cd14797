package dev.troupe.workflow.replay;

import dev.troupe.Pid;
import dev.troupe.durable.Durable;
import java.util.ConcurrentModificationException;
import java.util.IllegalFormatException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Tells the exceptions that show a bug from those that a workflow's method means to throw (W5). */
public final class ProgrammingErrors {
    private static final int MAX_CAUSES = 8;
    private static final List<Class<? extends Throwable>> CLASSES = List.of(
            Error.class,
            NullPointerException.class,
            ClassCastException.class,
            IndexOutOfBoundsException.class,
            ArithmeticException.class,
            ArrayStoreException.class,
            NegativeArraySizeException.class,
            ConcurrentModificationException.class,
            IllegalFormatException.class,
            MatchException.class,
            UnsupportedOperationException.class);
    private static final List<Class<?>> ONE_OF_EACH_MODULE = List.of(Pid.class, Durable.class, ProgrammingErrors.class);

    private ProgrammingErrors() {}

    /** Returns whether an exception or one of its causes shows a bug. */
    public static boolean includes(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(cause -> CLASSES.stream().anyMatch(type -> type.isInstance(cause)) || isMisuse(cause));
    }

    /** Troupe refuses a wrong call with the two exceptions that applications also use, so only their origin tells. */
    private static boolean isMisuse(Throwable thrown) {
        if (!(thrown instanceof IllegalArgumentException || thrown instanceof IllegalStateException)) {
            return false;
        }
        StackTraceElement[] frames = thrown.getStackTrace();
        return frames.length > 0 && isTroupe(frames[0]);
    }

    /** Returns whether a frame is of the runtime's code. The name is not enough, since the examples share its prefix. */
    static boolean isTroupe(StackTraceElement frame) {
        try {
            if (!frame.getClassName().startsWith("dev.troupe.")) {
                return false;
            }
            var source = Class.forName(frame.getClassName(), false, ProgrammingErrors.class.getClassLoader())
                    .getProtectionDomain()
                    .getCodeSource();
            return ONE_OF_EACH_MODULE.stream()
                    .anyMatch(own -> Objects.equals(own.getProtectionDomain().getCodeSource(), source));
        } catch (ClassNotFoundException _) {
            return false;
        }
    }
}
