package dev.troupe.workflow.step;

import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.spi.Address;

/** Makes the exceptions for a wrong use of the workflow API, so that a method which keeps catching them is noticed (W5). */
public final class Misuse {
    /** Hears of each misuse on the thread whose outputs it holds. */
    public interface Listener {
        /** Is called before the exception is thrown. It may throw something else in its place. */
        void misused(RuntimeException misuse);
    }

    private Misuse() {}

    /** Returns the exception for a wrong argument. */
    public static IllegalArgumentException argument(String message) {
        return reported(new IllegalArgumentException(message));
    }

    /** Returns the exception for an argument that a check has refused. */
    public static IllegalArgumentException argument(IllegalArgumentException refusal) {
        return reported(refusal);
    }

    /** Returns the exception for a call at the wrong time or on the wrong thread. */
    public static IllegalStateException state(String message) {
        return reported(new IllegalStateException(message));
    }

    /** Returns a name, or throws unless it is text of 1 to 255 characters. */
    public static String checkName(String name, String what) {
        try {
            return Address.check(name, what);
        } catch (IllegalArgumentException e) {
            throw argument(e);
        }
    }

    private static <X extends RuntimeException> X reported(X misuse) {
        if (ThreadContext.current().outputs() instanceof Listener listener) {
            listener.misused(misuse);
        }
        return misuse;
    }
}
